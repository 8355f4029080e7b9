package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/wake"
)

// startWatch is how long restart watches an agent that is starting, since one that cannot resume exits at once.
const startWatch = 10 * time.Second

func (a *app) restart() *cobra.Command {
	var cwd string
	cmd := a.paneVerb("restart", "Start a pane's agent again in the same conversation, also after it was closed", func(cmd *cobra.Command, args []string) (err error) {
		if cwd != "" {
			if cwd, err = filepath.Abs(cwd); err != nil {
				return err
			}
		}
		ctx, changed := cmd.Context(), make(chan struct{}, 1)
		conn, err := a.dial(ctx, client.Options{Start: true, OnEvent: func(protocol.Event) {
			wake.Signal(changed)
		}})
		if err != nil {
			return err
		}
		defer conn.Close()
		pane, err := client.Call(ctx, conn, protocol.PaneRestart, protocol.RestartParams{Pane: args[0], Cwd: cwd, Terminal: thisTerminal()})
		if err != nil {
			return err
		}
		if pane, err = awaitStart(ctx, conn, pane, changed, time.Now().Add(startWatch)); err != nil {
			return err
		}
		if pane.ExitCode != 0 || pane.Activity == protocol.ActivityExited && pane.Error != "" {
			return fmt.Errorf("%s ended as it started (%s), and keeps its conversation. It said: %s", pane.Name, pane.Detail, lastWords(pane))
		}
		return show(a, pane, confirm("Restarted %s."))
	})
	cmd.Flags().StringVar(&cwd, "cwd", "", "work in this `folder` from now on")
	return cmd
}

func lastWords(pane protocol.Pane) string {
	return cmp.Or(strings.Join(strings.Fields(pane.Error), " "), "see `wilco read "+pane.Name+"`")
}

// awaitStart returns the pane once its agent shows that it has started, has ended, or has had its time.
func awaitStart(ctx context.Context, conn *client.Client, pane protocol.Pane, changed <-chan struct{}, deadline time.Time) (protocol.Pane, error) {
	if _, err := client.Call(ctx, conn, protocol.Subscribe, protocol.Empty{}); err != nil {
		return pane, err
	}
	for overdue := time.After(time.Until(deadline)); ; {
		panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
		at := slices.IndexFunc(panes, func(p protocol.Pane) bool { return p.ID == pane.ID })
		if at < 0 {
			return pane, err
		}
		// An error message is a screen that no rule knows, and the exit follows it.
		var settled <-chan time.Time
		switch pane = panes[at]; pane.Activity {
		case protocol.ActivityStarting:
		case protocol.ActivityUnknown:
			settled = time.After(startWatch / 10)
		default:
			return pane, nil
		}
		select {
		case <-changed:
		case <-settled:
			return pane, nil
		case <-overdue:
			return pane, nil
		}
	}
}
