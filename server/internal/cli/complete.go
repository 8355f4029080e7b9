package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

// candidates asks the server what an operand could be.
type candidates func(context.Context, *client.Client) ([]cobra.Completion, error)

// completeFirst completes a verb's first operand.
func completeFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, prefix)
	}
}

// fromServer completes from a server that is running and quick to answer. A Tab never starts one.
func (a *app) fromServer(sources ...candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
		defer cancel()
		conn, err := a.dial(ctx, client.Options{})
		if err != nil {
			return nil, directive
		}
		defer conn.Close()
		var all []cobra.Completion
		for _, source := range sources {
			if found, err := source(ctx, conn); err == nil {
				all = append(all, found...)
			}
		}
		return all, directive
	}
}

func (a *app) completePane() cobra.CompletionFunc { return completeFirst(a.fromServer(paneNames)) }

func candidate(value, about string) cobra.Completion {
	return cobra.CompletionWithDesc(inert(value), inert(excerpt(about)))
}

func paneCandidates(panes []protocol.Pane) (found []cobra.Completion) {
	for _, pane := range panes {
		found = append(found, candidate(pane.Name, pane.Agent+", "+string(pane.Activity)))
	}
	return found
}

func paneNames(ctx context.Context, conn *client.Client) ([]cobra.Completion, error) {
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	return paneCandidates(panes), err
}

func otherTargets(ctx context.Context, conn *client.Client) ([]cobra.Completion, error) {
	window, err := client.Call(ctx, conn, protocol.WindowGet, protocol.Empty{})
	panes := addressed(window)
	return append(paneCandidates(panes), candidate(protocol.All, "every agent of this window")), err
}

var messageIDs = messagesOffering("")

// messagesOffering gives the newest messages, and with an action only those that it applies to.
func messagesOffering(action protocol.Action) candidates {
	return func(ctx context.Context, conn *client.Client) (found []cobra.Completion, err error) {
		page, err := client.Call(ctx, conn, protocol.MessageList, protocol.PageParams{Limit: screenful})
		for _, message := range page.Messages {
			if action == "" || slices.Contains(message.Actions, action) {
				found = append(found, candidate(message.ID, message.To+": "+message.Body))
			}
		}
		return found, err
	}
}

func taskIDs(ctx context.Context, conn *client.Client) (found []cobra.Completion, err error) {
	page, err := client.Call(ctx, conn, protocol.TaskList, protocol.TaskListParams{PageParams: protocol.PageParams{Limit: screenful}})
	for _, task := range page.Tasks {
		found = append(found, candidate(task.ID, task.Title))
	}
	return found, err
}

func oneOf[S ~string](values ...S) cobra.CompletionFunc {
	var words []cobra.Completion
	for _, value := range values {
		words = append(words, string(value))
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}
