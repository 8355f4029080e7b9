package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/core"
	"wilco/server/internal/lazy"
	"wilco/server/internal/team"
)

// carryOut has every member running before any is prompted, since a prompt may name the others.
func (c teamClient) carryOut(ctx context.Context, report *teamReport) error {
	each := func(do func(*memberReport) error) (ok bool) {
		for i := range report.Members {
			if m := &report.Members[i]; m.Error == "" {
				if err := do(m); err != nil {
					m.Error = err.Error()
				}
			}
		}
		return !slices.ContainsFunc(report.Members, func(m memberReport) bool { return m.Error != "" })
	}
	each(func(m *memberReport) error { return c.start(ctx, filepath.Dir(report.File), &m.Step) })
	deadline := time.Now().Add(startWatch)
	if !each(func(m *memberReport) error { return c.watch(ctx, m.Step, deadline) }) {
		return errors.New("Not every member is up, so no prompt was sent. Mend that, and run `wilco up` again.")
	}
	if !each(func(m *memberReport) error { return c.prompt(ctx, m) }) {
		return errors.New("The team is up, but not every prompt was sent. Mend that, and run `wilco up` again.")
	}
	return nil
}

func (c teamClient) start(ctx context.Context, folder string, step *team.Step) error {
	var pane protocol.Pane
	var err error
	switch step.Action {
	case team.Leave:
		return nil
	case team.Resume:
		pane, err = c.resume(ctx, folder, *step)
	case team.Start, team.Replace:
		pane, err = c.spawn(ctx, folder, *step)
	}
	if err == nil {
		step.Pane, step.PaneID, step.Folder = pane.Name, pane.ID, pane.Cwd
	}
	return err
}

func (c teamClient) spawn(ctx context.Context, folder string, step team.Step) (protocol.Pane, error) {
	// A new pane takes the place of an ended one only if that still has its name.
	if step.Action == team.Replace && !step.Closed && core.Fold(step.Pane) != core.Fold(step.Name) {
		if _, err := client.Call(ctx, c.conn, protocol.PaneClose, protocol.CloseParams{Pane: step.PaneID}); err != nil {
			return protocol.Pane{}, err
		}
	}
	return client.Call(ctx, c.conn, protocol.PaneSpawn, protocol.SpawnParams{
		Agent: step.Agent, Name: step.Name, Member: step.Name, Args: step.Args, Cwd: folder, Worktree: step.Worktree, Terminal: thisTerminal(),
	})
}

func (c teamClient) resume(ctx context.Context, folder string, step team.Step) (protocol.Pane, error) {
	if _, err := os.Stat(step.Folder); err != nil && step.Worktree != "" {
		if _, err := client.Call(ctx, c.conn, protocol.WorktreeAdd, protocol.WorktreeParams{Branch: step.Worktree, Cwd: folder, Env: os.Environ()}); err != nil {
			return protocol.Pane{}, err
		}
	}
	return client.Call(ctx, c.conn, protocol.PaneRestart, protocol.RestartParams{Pane: step.PaneID, Args: step.Args, IfEnded: true, Terminal: thisTerminal()})
}

// watch refuses an agent that ends as it starts, as at an argument that it does not know.
func (c teamClient) watch(ctx context.Context, step team.Step, deadline time.Time) error {
	if step.Action == team.Leave {
		return nil
	}
	pane, err := awaitStart(ctx, c.conn, protocol.Pane{ID: step.PaneID}, c.changed, deadline)
	if err == nil && !team.Running(pane) {
		return fmt.Errorf("It ended as it started (%s), and said: %s", pane.Detail, lastWords(pane))
	}
	return err
}

// keyOwner finds the message that the refusal of a used key names.
var keyOwner = lazy.Regexp(`belongs to (\w+)`)

// prompt sends a pane its first prompt unless it has had one. The server's keys are the only record of that, so no crash can lose or repeat it.
func (c teamClient) prompt(ctx context.Context, m *memberReport) error {
	for attempt := 1; m.Prompt != ""; attempt++ {
		key := fmt.Sprintf("first prompt %d of %s", attempt, m.PaneID)
		sent, err := client.Call(ctx, c.conn, protocol.MessageSend, protocol.SendParams{To: m.PaneID, Body: m.Prompt, Key: key, NoAnswer: true})
		if err == nil && !sent.Duplicate {
			m.Message = sent.ID
			return nil
		}
		if owner := keyOwner().FindStringSubmatch(fmt.Sprint(err)); owner != nil && protocol.Refused(err, protocol.CodeKeyUsed) { // The file had another text then.
			sent, err = client.Call(ctx, c.conn, protocol.MessageGet, protocol.IDParams{ID: owner[1]})
		}
		if missed := sent.Reason == protocol.ReasonPaneClosed && slices.Contains(sent.Actions, protocol.ActionResend); !missed {
			return err
		}
	}
	return nil
}
