// Package mcp offers Wilco to an agent as Model Context Protocol tools.
//
// It turns tool calls into requests, and their answers into short results that
// say what to do next. It must not know any rule of the queue or any one agent.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/stdio"
	"wilco/server/internal/wire"
)

const (
	// longestCall stays under 60 s: the shortest default tool timeout that Codex has had,
	// and what the MCP TypeScript SDK gives a request. Claude Code waits far longer.
	longestCall = 55 * time.Second
	longestWait = 50 * time.Second
)

const instructions = `Wilco carries messages between the coding agents that a person is running.
A prompt that begins "[Wilco MSG] from: NAME id: ID" is such a message: from another agent, from the person ("user"), or a notice from "wilco".
Another agent does not see what you print. To answer one, call send with reply_to set to the message's id; "to" may then be left out. Answer the person as you always do; send to "user" only what they must see even if they are away.
Reply when you have a result or a question. Never acknowledge an acknowledgement or a notice.
A held message goes in by itself: do not resend it. Answers arrive as new prompts, so you may end your turn instead of waiting.
A task stays open until someone calls task_update; the end of a turn does not close it. You are told when a task of yours ends or stalls.`

// Caller is whoever the tools act for.
type Caller struct {
	// Connect reaches the server as the caller. Each tool call has a connection of its
	// own, so a server that was down or has restarted needs no special handling.
	Connect func(context.Context) (*client.Client, error)
	// Env and Dir are given to the agents that the caller starts. A pane leaves both
	// empty and so passes on its own, since agents strip an MCP server's environment.
	Env []string
	Dir string
	// Pane is set for an agent that takes messages by file.
	Pane *Pane
}

// Serve answers one agent on standard input and output, until it hangs up.
func Serve(ctx context.Context, caller Caller) error {
	server := newServer(instructions)
	tools := toolbox{server, caller, &outlet{file: os.Stdout, writes: map[string]*write{}}}
	server.AddReceivingMiddleware(tools.outlet.noteCancellations)
	addMessageTools(tools)
	addPaneTools(tools)
	addTaskTools(tools)
	if caller.Pane != nil {
		addBodies(ctx, server, *caller.Pane)
	}
	stdio.SurviveBrokenOutput()
	defer tools.outlet.following.Wait()
	return server.Run(ctx, &sdk.IOTransport{Reader: os.Stdin, Writer: tools.outlet})
}

// ServeNothing is a working server with no tools, for an agent that is wired to Wilco but runs outside it.
func ServeNothing(ctx context.Context) error {
	return newServer("").Run(ctx, &sdk.StdioTransport{})
}

func newServer(instructions string) *sdk.Server {
	return sdk.NewServer(
		&sdk.Implementation{Name: "wilco", Title: "Wilco", Version: wire.Version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)
}

type toolbox struct {
	server *sdk.Server
	caller Caller
	outlet *outlet
}

// add registers a tool. The SDK reports an error from run as a tool error, which the model reads.
func add[In, Out any](box toolbox, tool *sdk.Tool, run func(context.Context, *client.Client, In) (Out, error)) {
	sdk.AddTool(box.server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		err = box.connected(ctx, tool, func(ctx context.Context, conn *client.Client) error {
			out, err = run(ctx, conn, in)
			return err
		})
		return nil, out, err
	})
}

// connected gives the work of one tool call a connection and a deadline.
func (box toolbox) connected(ctx context.Context, tool *sdk.Tool, work func(context.Context, *client.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	conn, err := box.caller.Connect(ctx)
	if err != nil {
		return fmt.Errorf("Wilco cannot be reached, so this call changed nothing: %w", err)
	}
	defer conn.Close()
	err = work(ctx, conn)
	if _, hangs := errors.AsType[*client.Hang](err); hangs || errors.Is(err, client.ErrDisconnected) || errors.Is(err, client.ErrNoServer) || errors.Is(err, context.DeadlineExceeded) {
		return unanswered(tool)
	}
	return err
}

// unanswered is honest about a request that may or may not have been carried out.
func unanswered(tool *sdk.Tool) error {
	const cause = "Wilco's server stopped or froze before it answered."
	if tool.Annotations.ReadOnlyHint {
		return errors.New(cause + " Messages and tasks are kept, so do not resend; call this again later.")
	}
	return errors.New(cause + " The call may have taken effect: check with panes, status or task_list before you repeat it. A send with a key is safe to repeat.")
}

// Clients decide from these hints whether to ask the person first.
var (
	reads   = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	adds    = &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	changes = &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}
	// launches starts a program, and what that program changes or reaches is not up to Wilco.
	launches = &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
)

type idArgs struct {
	ID string `json:"id" jsonschema:"The message's id."`
}

func (a idArgs) params() protocol.IDParams { return protocol.IDParams(a) }

// excerpt keeps a list from flooding the model's context.
func excerpt(text string) string {
	const longest = 300
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
