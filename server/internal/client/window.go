package client

import (
	"context"
	"slices"

	"wilco/protocol"
)

// FreshWindow returns the window with other machines' panes as they are now, if its server can ask them.
func FreshWindow(ctx context.Context, c *Client) (protocol.Window, error) {
	method := protocol.WindowGet
	if slices.Contains(c.Server().Capabilities, protocol.WindowRefresh.Name) {
		method = protocol.WindowRefresh
	}
	return Call(ctx, c, method, protocol.Empty{})
}
