package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// operands demands exactly the named operands.
func operands(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usagef(cmd, "%s is missing", names[len(args)])
		case len(args) > len(names):
			return usagef(cmd, "%q is one argument too many; put quotes around text that has spaces", args[len(names)])
		}
		return nil
	}
}

// someOperands demands one or more of an operand.
func someOperands(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error { return operands(name)(cmd, args[:min(len(args), 1)]) }
}

// elsewhere has the words that other tools use for our verbs.
var elsewhere = map[string]string{
	"ls": "panes", "list": "panes", "ps": "panes", "agents": "panes",
	"kill": "close", "rm": "close", "new": "spawn", "start": "spawn or server start", "stop": "close or server stop",
	"cancel": "withdraw", "tasks": "task list", "version": "--version",
}

// noSuchVerb refuses what is left over when no verb under cmd matched.
func noSuchVerb(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	near := cmd.SuggestionsFor(args[0])
	if ours, known := elsewhere[strings.ToLower(args[0])]; known && !cmd.HasParent() {
		near = []string{ours}
	}
	if len(near) > 0 {
		return usagef(cmd, "there is no verb %q. Did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usagef(cmd, "there is no verb %q", args[0])
}

// family is a verb that only has other verbs under it.
func family(name, short string, verbs ...*cobra.Command) *cobra.Command {
	var names, examples []string
	for _, verb := range verbs {
		if !verb.Hidden {
			names, examples = append(names, verb.Name()), append(examples, verb.Example)
		}
	}
	cmd := &cobra.Command{
		Use: name, Short: short, Example: strings.Join(examples, "\n"), Args: noSuchVerb,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usagef(cmd, "a verb is missing: %s", strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(verbs...)
	return cmd
}

// bare is a verb with no operands. Its path is all the words that follow "wilco".
func bare(path, short string, run runFunc) *cobra.Command {
	return &cobra.Command{
		Use:               path[strings.LastIndex(path, " ")+1:],
		Short:             short,
		Example:           "  wilco " + path,
		Args:              operands(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              run,
	}
}

// withoutJSON takes --json away from a verb whose output is not Wilco's to shape.
func withoutJSON(cmd *cobra.Command) *cobra.Command {
	given := cmd.Flags().Bool("json", false, "")
	must(cmd.Flags().MarkHidden("json"))
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *given {
			return usagef(cmd, "%s has no --json", cmd.Name())
		}
		return nil
	}
	return cmd
}
