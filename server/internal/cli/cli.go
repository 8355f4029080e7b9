// Package cli is the wilco command: it parses a verb, makes its requests and prints the answers.
//
// It must not know why a message waits or what a screen means. The server says
// that in words, and those words are what it prints.
package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/holder"
	"wilco/server/internal/sampling"
	"wilco/server/internal/wire"
)

// app is one run of the command.
type app struct {
	out, err *printer
	// token is set inside a pane, and makes every request that pane's.
	token string

	workspaceFlag string
	json          bool
}

// Main runs the command with the given arguments and returns its exit code.
func Main(args []string) int {
	a := &app{out: newPrinter(os.Stdout), err: newPrinter(os.Stderr), token: os.Getenv(protocol.EnvToken)}
	if slices.Equal(args, []string{"hook"}) { // An agent may be waiting for this, so the other verbs are not built.
		a.passPayload()
		return 0
	}
	if len(args) == 3 && args[0] == holder.Verb { // There is one of these for each pane, so they are kept small.
		return a.report(holder.Main(args[1], args[2]))
	}
	root := a.root()
	root.SetArgs(args)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// Parsing stopped at the bad flag, perhaps before it came to --json.
		flags := args
		if end := slices.Index(args, "--"); end >= 0 {
			flags = args[:end]
		}
		a.json = a.json || slices.Contains(flags, "--json")
		if slices.ContainsFunc(flags, isDashedText) {
			return usagef(cmd, "text that starts with a dash looks like a flag; put -- before it")
		}
		return usagef(cmd, "%v", err)
	})
	verb, err := root.ExecuteC()
	switch {
	case err == nil:
		err = a.out.failure
	case core.IsForPerson(err): // The server knows only the method's name.
		err = notForPanes(verb)
	}
	return a.report(err)
}

// isDashedText tells a Markdown list or a diff from a flag, whose name has no spaces.
func isDashedText(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n")
}

func (a *app) root() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use:   "wilco",
		Short: "Run coding agents, carry messages between them, and know what became of each",
		Long: `Wilco runs coding agents, carries messages between them, and says what became of each.

Exit codes: 0 accepted, 1 refused or failed, 2 usage, 3 a wait ran out (do not resend),
4 the turn ended in an error or an interrupt.`,
		Example: `  wilco spawn claude --name reviewer
  wilco send reviewer "Review the last commit" --wait ended
  wilco attach reviewer`,
		Args:             noSuchVerb,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { sampling.Stop() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if version {
				return show(a, release{wire.Version, protocol.Version}, (*printer).release)
			}
			if a.json {
				return usagef(cmd, "a verb is missing")
			}
			return cmd.Help()
		},
	}
	root.Flags().BoolVar(&version, "version", false, "print the release")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value, also for a refusal")
	root.PersistentFlags().StringVar(&a.workspaceFlag, "workspace", "", "the `folder` whose server to use; a pane always uses its own")
	must(root.MarkPersistentFlagDirname("workspace"))

	section := func(title string, verbs ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, verb := range verbs {
			verb.GroupID = title
		}
		root.AddCommand(verbs...)
	}
	cobra.EnableCommandSorting = false
	section("Agents", a.spawn(), a.run(), a.attach(), a.panes(), a.wait(), a.answer(), a.read(), a.rename(), a.restart(), a.close(), a.draft(), a.worktree())
	section("Messages", slices.Concat([]*cobra.Command{a.send(), a.command(), a.status(), a.messages(), a.inbox()}, a.messageActions(), a.windowActions(), []*cobra.Command{a.erase()})...)
	section("Teams", a.up(), a.down())
	section("Tasks", a.task())
	section("Other machines", a.relay(), a.machine())
	section("Wilco itself", a.doctor(), a.setup(), a.explain(), a.record(), a.server(), a.mcp(), a.hook(), a.editDraft(), demoAgent())
	return root
}

type release struct {
	Version         string `json:"version"`
	ProtocolVersion int    `json:"protocolVersion"`
}

func (p *printer) release(r release) {
	p.linef("wilco %s (protocol %d)", r.Version, r.ProtocolVersion)
}

// untilSignalled is for verbs that tidy up before they exit. The others die of a signal as usual.
func untilSignalled(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// must is for cobra's set-up calls, which fail only on a misspelled flag name.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
