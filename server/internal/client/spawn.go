package client

import (
	"context"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/wire"
)

// Spawn starts an agent. A server from before worktrees and teams would ignore them, and start it all the same.
func (c *Client) Spawn(ctx context.Context, params protocol.SpawnParams) (protocol.Pane, error) {
	if server := c.Server(); (params.Worktree != "" || params.Member != "") && !slices.Contains(server.Capabilities, protocol.WorktreeAdd.Name) {
		return protocol.Pane{}, protocol.Errorf(protocol.CodeMethodNotFound,
			"the running server is wilco %s, which has no worktrees or teams; run `wilco server restart` to replace it with %s", server.Version, wire.Version)
	}
	return Call(ctx, c, protocol.PaneSpawn, params)
}
