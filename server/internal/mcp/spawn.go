package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
)

var spawnTool = &sdk.Tool{
	Name: "spawn", Title: "Start an agent", Annotations: launches,
	Description: "Start another agent in a new pane, in your own folder or in a git worktree.",
}

type spawnArgs struct {
	Agent    string `json:"agent" jsonschema:"A profile that panes lists, such as claude or codex."`
	Name     string `json:"name,omitempty" jsonschema:"A name for the new pane."`
	Worktree string `json:"worktree,omitempty" jsonschema:"A branch, so that it works in a checkout of its own. A new branch starts at your last commit, without your uncommitted changes."`
}

type spawnResult struct {
	paneRow
	Next string `json:"next"`
}

func (c Caller) spawn(ctx context.Context, conn *client.Client, args spawnArgs) (spawnResult, error) {
	pane, err := client.Call(ctx, conn, protocol.PaneSpawn, protocol.SpawnParams{
		Agent: args.Agent, Name: args.Name, Cwd: c.Dir, Worktree: args.Worktree, Terminal: protocol.Terminal{Env: c.Env},
	})
	return spawnResult{rowFor(pane), "Send it a message or assign it a task now; that is held until the agent is ready."}, err
}
