package mcp

import (
	"context"
	"strconv"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/server/internal/client"
)

// Pane is how to reach a pane's holder, which has the text of a message that goes in by file.
type Pane struct{ Socket, Token string }

const (
	partURI      = "body:"
	bodyListener = `{"listener": "mcp"}`
)

// addBodies serves that text in numbered parts. An agent attaches a resource unchanged, where it would cut or trim a file.
func addBodies(ctx context.Context, server *sdk.Server, pane Pane) {
	read := func(_ context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		uri := request.Params.URI
		_, parts, err := client.Enclosure(pane.Socket, pane.Token)
		if err != nil {
			return nil, err
		}
		n, _ := strconv.Atoi(strings.TrimPrefix(uri, partURI))
		if n < 1 || n > len(parts) {
			return nil, sdk.ResourceNotFoundError(uri)
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: uri, MIMEType: "text/plain", Text: parts[n-1]}}}, nil
	}
	const description = "The text of the last Wilco message that came as an attachment"
	server.AddResource(&sdk.Resource{Name: "body", URI: partURI + "1", Description: description}, read)
	server.AddResourceTemplate(&sdk.ResourceTemplate{Name: "body-part", URITemplate: partURI + "{part}", Description: description}, read)

	// An agent attaches only what it has listed, so the route opens after that.
	open := sync.OnceFunc(func() {
		for range client.Listen(ctx, pane.Socket, pane.Token, []byte(bodyListener)) {
			continue
		}
	})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == "resources/list" {
				defer func() { go open() }()
			}
			return next(ctx, method, request)
		}
	})
}
