package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

type setupResult struct {
	Agent string `json:"agent"`
	// Files are empty for an agent that is wired at each launch.
	Files     []string `json:"files"`
	Installed bool     `json:"installed"`
}

func (a *app) setup() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:   "setup AGENT",
		Short: "Install the wiring of an agent that cannot be wired at launch",
		Long: `Install Wilco's tools and hooks for an agent that takes them only from its own folder.

They go into files of their own. The agent's settings are neither read nor written.`,
		Example:           "  wilco setup gemini\n  wilco setup gemini --undo",
		Args:              operands("AGENT"),
		ValidArgsFunction: completeFirst(completeAgent),
		RunE: func(_ *cobra.Command, args []string) error {
			profile, err := a.profileNamed(args[0])
			if err != nil {
				return err
			}
			setup, needed := profile.Setup(os.Environ())
			change, outcome := setup.Apply, fmt.Sprintf("%s gets %s from its next start. `wilco setup %s --undo` removes these files:", profile.Title, setup.Adds, profile.Name)
			switch {
			case !needed:
				outcome = profile.Title + " needs no setup, so nothing was changed."
			case undo:
				change, outcome = setup.Undo, fmt.Sprintf("%s is no longer set up. These files are gone:", profile.Title)
			}
			if err := change(); err != nil {
				return fmt.Errorf("The setup of %s is incomplete: %w. Fix that, and run this again.", profile.Title, err)
			}
			result := setupResult{profile.Name, append([]string{}, setup.Paths()...), needed && !undo}
			return show(a, result, func(p *printer, result setupResult) {
				p.linef("%s", outcome)
				for _, file := range result.Files {
					p.linef("  %s", file)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "remove those files again")
	return cmd
}
