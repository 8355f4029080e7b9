package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) answer() *cobra.Command {
	var params protocol.AnswerParams
	cmd := &cobra.Command{
		Use:   "answer [PROMPT_ID [OPTION...]]",
		Short: "Answer an agent's permission prompt, question or plan",
		Long: `Answer an agent's permission prompt, question or plan. With no id, show every open prompt.

An option is its id or its label. The terminal's own dialog stays usable, and the first answer
wins. An id that is no longer open is refused, and changes nothing.`,
		Example: `  wilco answer
  wilco answer p4kq7d2ma allow
  wilco answer p4kq7d2ma deny --text "Use make instead"
  wilco answer p9xw3b6tc-2 1 3`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && params.Text != "" {
				return operands("PROMPT_ID")(cmd, args)
			}
			return nil
		},
		ValidArgsFunction: completeFirst(a.fromServer(promptIDs)),
		RunE: a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
			if len(args) == 0 {
				panes, err := askingPanes(ctx, conn)
				if err != nil {
					return err
				}
				return show(a, panes, (*printer).prompts)
			}
			params.ID, params.Options = args[0], args[1:]
			result, err := client.Call(ctx, conn, protocol.PaneAnswer, params)
			if err != nil {
				return err
			}
			if err := show(a, result, (*printer).answered); err != nil || result.Taken || result.Next != nil {
				return err
			}
			return exitRefused
		}),
	}
	cmd.Flags().StringVar(&params.Text, "text", "", "the reason for a denial, or an answer of your own to a question")
	return cmd
}

func askingPanes(ctx context.Context, conn *client.Client) ([]protocol.Pane, error) {
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	return slices.DeleteFunc(panes, func(p protocol.Pane) bool { return p.Prompt == nil }), err
}

func promptIDs(ctx context.Context, conn *client.Client) (ids []cobra.Completion, _ error) {
	panes, err := askingPanes(ctx, conn)
	for _, pane := range panes {
		ids = append(ids, candidate(pane.Prompt.ID, pane.Name))
	}
	return ids, err
}

func (p *printer) answered(result protocol.AnswerResult) {
	p.line(plain.of(result.Summary))
	if result.Next != nil {
		p.line()
		p.prompt(result.Pane, *result.Next)
	}
}

func (p *printer) prompts(panes []protocol.Pane) {
	if len(panes) == 0 {
		p.linef("No agent is waiting for an answer.")
	}
	for i, pane := range panes {
		if i > 0 {
			p.line()
		}
		p.prompt(pane.Name, *pane.Prompt)
	}
}

func (p *printer) prompt(pane string, asked protocol.Prompt) {
	heading := []span{bold.of(asked.ID), plain.of(pane), yellow.of(string(asked.Kind)), plain.of(asked.Title)}
	if asked.Parts > 0 {
		heading = append(heading, faint.of(fmt.Sprintf("(%d of %d)", asked.Part, asked.Parts)))
	}
	p.line(heading...)
	p.section("Text", asked.Text)
	if len(asked.Options) == 0 {
		p.linef("Answer it in the terminal: `wilco attach %s`.", pane)
		return
	}
	var rows [][]span
	for _, option := range asked.Options {
		rows = append(rows, []span{bold.of(option.ID), plain.of(option.Label), faint.of(option.Description)})
	}
	p.line()
	p.table([]string{"OPTION", "", ""}, rows)
	switch {
	case asked.Several:
		p.line(faint.of("Pick one or more."))
	case asked.FreeText && asked.Kind == protocol.PromptQuestion:
		p.line(faint.of("Or give an answer of your own with --text."))
	case asked.FreeText:
		p.line(faint.of("A denial takes a reason, with --text."))
	}
}
