package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func (a *app) panes() *cobra.Command {
	var all, follow bool
	cmd := &cobra.Command{
		Use:               "panes",
		Short:             "List the panes and what each agent is doing",
		Example:           "  wilco panes --all\n  wilco panes --follow\n  wilco panes --json | jq -r '.[] | select(.activity == \"blocked\").name'",
		Args:              operands(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.connected(func(ctx context.Context, conn *client.Client, _ []string) error {
			if follow {
				return a.followPanes(ctx, all)
			}
			panes, err := listPanes(ctx, conn, all)
			if err != nil {
				return err
			}
			return show(a, panes, (*printer).panes)
		}),
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "also list the panes of other windows and machines")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "print a line for each pane, and then for every change")
	return cmd
}

func listPanes(ctx context.Context, conn *client.Client, all bool) ([]protocol.Pane, error) {
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	if err != nil || !all {
		return panes, err
	}
	window, err := client.FreshWindow(ctx, conn)
	return append(panes, addressed(window)...), err
}

// addressed returns other windows' panes, each named by its address.
func addressed(window protocol.Window) (panes []protocol.Pane) {
	for _, peer := range window.Peers {
		for _, pane := range peer.Panes {
			pane.Name = peer.Address + "/" + pane.Name
			panes = append(panes, pane)
		}
	}
	return panes
}

func (p *printer) panes(panes []protocol.Pane) {
	if len(panes) == 0 {
		p.linef("No panes. Start one with `wilco spawn AGENT`.")
		return
	}
	var rows [][]span
	for _, pane := range panes {
		agent := pane.Agent
		if pane.Foreground != "" {
			agent = pane.Foreground + " in " + agent
		}
		rows = append(rows, []span{
			bold.of(pane.Name), plain.of(agent), activityBadge(pane.Activity), deliveryBadge(pane.Delivery), yellow.of(cmp.Or(needs(pane), "-")),
			plain.of(folderOf(pane)), plain.of(cmp.Or(pane.Branch, "-")), plain.of(paneNotes(pane)),
		})
	}
	p.table([]string{"NAME", "AGENT", "ACTIVITY", "DELIVERY", "NEEDS YOU", "FOLDER", "BRANCH", "NOTES"}, rows)
}

// needs says what a pane has for the person.
func needs(pane protocol.Pane) string {
	var all []string
	switch {
	case pane.Prompt != nil && !pane.NeedsSince.IsZero():
		all = append(all, "prompt")
	case pane.Error != "":
		all = append(all, "error")
	case pane.Stuck != "":
		all = append(all, "Enter")
	}
	if pane.Unread > 0 {
		all = append(all, fmt.Sprintf("%d unread", pane.Unread))
	}
	return strings.Join(all, ", ")
}

// folderOf is the shortest way from here to write where a pane works.
func folderOf(pane protocol.Pane) string {
	folder := cmp.Or(pane.Folder, pane.Cwd)
	if pane.Machine != "" {
		return folder
	}
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, folder); err == nil && len(relative) < len(folder) && !strings.HasPrefix(relative, "../..") {
		return relative
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(folder, home+"/") {
		return "~" + folder[len(home):]
	}
	return folder
}

// agentIn is the profile that a pane is read with.
func agentIn(pane protocol.Pane) string { return cmp.Or(pane.Foreground, pane.Agent) }

func activityBadge(activity protocol.Activity) span {
	tones := map[protocol.Activity]tone{protocol.ActivityWorking: green, protocol.ActivityBlocked: yellow, protocol.ActivityExited: faint}
	return tones[activity].of(string(activity))
}

func paneNotes(pane protocol.Pane) string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(pane.Detail != "", pane.Detail)
	note(pane.Error != "", "error: "+excerpt(pane.Error))
	note(!pane.LastSeen.IsZero(), "away, "+lastSeen(pane.LastSeen))
	note((pane.Lost || pane.Stopped) && pane.Machine == "", "`wilco restart "+pane.Name+"` resumes it")
	note(pane.Stuck != "", pane.Stuck+" is in the composer")
	note(pane.Typing, "typing")
	note(pane.Draft && pane.Stuck == "", "draft")
	note(pane.SavedDraft, "draft set aside")
	if depth := pane.Delivery.QueueDepth; depth != nil {
		note(*depth > 0, fmt.Sprintf("%d in its own queue", *depth))
	}
	note(pane.Delivery.QueueDepthAtLeast > 0, fmt.Sprintf("at least %d in its own queue", pane.Delivery.QueueDepthAtLeast))
	note(pane.Waiting > 0, fmt.Sprintf("%d held", pane.Waiting))
	return strings.Join(notes, ", ")
}

// paneVerb is a verb whose one operand is a pane.
func (a *app) paneVerb(path, short string, run runFunc) *cobra.Command {
	cmd := bare(path, short, run)
	cmd.Use += " PANE"
	cmd.Example += " reviewer"
	cmd.Args, cmd.ValidArgsFunction = operands("PANE"), a.completePane()
	return cmd
}

// confirm prints a sentence about a pane, whose name takes the place of its one %s.
func confirm(format string) func(*printer, protocol.Pane) {
	return func(p *printer, pane protocol.Pane) { p.linef(format, pane.Name) }
}

func (a *app) read() *cobra.Command {
	var scrollback bool
	cmd := a.paneVerb("read", "Print a pane's screen", request(a, protocol.PaneRead,
		func(args []string) protocol.ReadParams {
			return protocol.ReadParams{Pane: args[0], Scrollback: scrollback}
		},
		func(p *printer, screen protocol.ScreenText) { p.block("", strings.TrimRight(screen.Text, "\n")) },
	))
	cmd.Flags().BoolVar(&scrollback, "scrollback", false, "also print the lines that have scrolled away")
	return cmd
}

func (a *app) rename() *cobra.Command {
	return &cobra.Command{
		Use:               "rename PANE NAME",
		Short:             "Rename a pane; its messages and tasks follow it",
		Example:           "  wilco rename claude-1 reviewer",
		Args:              operands("PANE", "NAME"),
		ValidArgsFunction: a.completePane(),
		RunE: request(a, protocol.PaneRename,
			func(args []string) protocol.RenameParams { return protocol.RenameParams{Pane: args[0], Name: args[1]} },
			confirm("Renamed to %s."),
		),
	}
}

func (a *app) draft() *cobra.Command {
	return family("draft", "Deal with a draft that holds messages up",
		a.paneVerb("draft aside", "Save the draft in the composer, then clear it",
			request(a, protocol.PaneSetDraftAside, byPane, confirm("Set aside. `wilco draft restore %s` puts it back."))),
		a.paneVerb("draft show", "Print the draft that was set aside",
			request(a, protocol.PaneSavedDraft, byPane, func(p *printer, draft protocol.Draft) { p.block("", draft.Text) })),
		a.paneVerb("draft restore", "Put the saved draft back in the composer, unsent",
			request(a, protocol.PaneRestoreDraft, byPane, confirm("The draft is back in %s, unsent."))),
		a.paneVerb("draft drop", "Forget the saved draft", a.connected(a.dropDraft)),
		a.paneVerb("draft submit", "Press Enter on the draft in the composer",
			request(a, protocol.PaneSubmit, byPane, confirm("Pressed Enter in %s."))),
	)
}

// dropDraft succeeds where there is none too, so that a script can make sure.
func (a *app) dropDraft(ctx context.Context, conn *client.Client, args []string) error {
	words := "Dropped the saved draft of %s."
	if _, err := client.Call(ctx, conn, protocol.PaneSavedDraft, byPane(args)); protocol.Refused(err, protocol.CodeWrongState) {
		words = "%s has no saved draft."
	}
	pane, err := client.Call(ctx, conn, protocol.PaneDropDraft, byPane(args))
	if err != nil {
		return err
	}
	return show(a, pane, confirm(words))
}
