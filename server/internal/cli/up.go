package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"wilco/server/internal/team"
)

type upFlags struct {
	dryRun, yes bool
	approve     string
}

func (a *app) up() *cobra.Command {
	var flags upFlags
	cmd := bare("up", "Start the team that wilco.toml declares", a.withTeam(func(ctx context.Context, c teamClient) error {
		report, err := a.bringUp(ctx, c, flags)
		return a.conclude(report, err)
	}))
	cmd.Long = `Start the members of wilco.toml that are not running, resume those that have ended, and send each first prompt once.
Before the first run, and after any change to the file, it shows what would start and asks.

  [agents.lead]
  agent = "claude"
  args = ["--model", "opus"]
  prompt = "You lead. Split the work into tasks for builder."

  [agents.builder]
  agent = "codex"
  worktree = "feature"`
	cmd.Example += "\n  wilco up --dry-run"
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only show what would happen")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "trust the file as it is, without asking")
	cmd.Flags().StringVar(&flags.approve, "approve", "", "trust the file if it still has the `digest` from --dry-run --json")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("approve") && (flags.yes || flags.approve == "") {
			return usagef(cmd, "--approve needs a digest, and takes the place of --yes")
		}
		return nil
	}
	return cmd
}

// teamReport is a plan, with what has become of it so far.
type teamReport struct {
	File    string         `json:"file"`
	Digest  string         `json:"digest"`
	Trusted bool           `json:"trusted"`
	Members []memberReport `json:"members"`
}

type memberReport struct {
	team.Step
	// Message is the first prompt, if this run sent it.
	Message string `json:"message,omitempty"`
	Error   string `json:"error,omitempty"`
}

func (c teamClient) report(ctx context.Context, file team.File) (*teamReport, error) {
	steps, err := c.plan(ctx, file)
	if err != nil {
		return nil, err
	}
	report := &teamReport{File: file.Path, Digest: file.Digest, Trusted: file.Trusted(c.workspace.Home)}
	for _, step := range steps {
		report.Members = append(report.Members, memberReport{Step: step})
	}
	return report, nil
}

func (a *app) bringUp(ctx context.Context, c teamClient, flags upFlags) (*teamReport, error) {
	file, err := c.file()
	if err != nil {
		return nil, err
	}
	report, err := c.report(ctx, file)
	if err != nil {
		return nil, err
	}
	if !a.json && (flags.dryRun || !report.Trusted) {
		a.out.plan(report)
	}
	if flags.dryRun {
		return report, nil
	}
	if err := a.approval(report, flags); err != nil {
		return report, err
	}
	if !report.Trusted {
		if err := file.Trust(c.workspace.Home); err != nil {
			return report, err
		}
	}

	unlock, err := c.lock(ctx)
	if err != nil {
		return report, err
	}
	defer unlock()
	// The panes may have changed while the person read, or while another run had the lock.
	if report, err = c.report(ctx, file); err != nil {
		return nil, err
	}
	if err = c.carryOut(ctx, report); !a.json {
		a.out.outcome(report)
	}
	return report, err
}

func (a *app) approval(report *teamReport, flags upFlags) error {
	switch digest := strings.ToLower(strings.TrimSpace(flags.approve)); {
	case flags.approve != "" && digest != report.Digest:
		return errors.New("wilco.toml has changed since it was shown, so nothing was started. Look at it again.")
	case report.Trusted || flags.yes || flags.approve != "":
		return nil
	case !a.canAsk():
		return errors.New("wilco.toml is new or has changed, so nothing was started. Read the plan, then answer on a terminal or add --yes.")
	case !a.agrees("Trust this file, and start the team?"):
		return errors.New("Nothing was started.")
	}
	return nil
}

// conclude prints a file's mistakes or, as JSON, all that is known along with any error.
func (a *app) conclude(report *teamReport, err error) error {
	mistakes, _ := errors.AsType[team.Mistakes](err)
	if !a.json {
		for _, mistake := range mistakes {
			a.err.line(bold.of(placeOf(mistake)), plain.of(mistake.Message))
		}
		return err
	}
	value := struct {
		*teamReport
		Error    *refusal      `json:"error,omitempty"`
		Problems team.Mistakes `json:"problems,omitempty"`
	}{teamReport: report, Problems: mistakes}
	if err != nil {
		value.Error, err = &refusal{codeOf(err), err.Error()}, exitRefused
	}
	a.out.json(value)
	return err
}
