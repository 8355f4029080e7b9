package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/attach"
	"wilco/server/internal/client"
)

type recordResult struct {
	Pane    string  `json:"pane"`
	Agent   string  `json:"agent"`
	File    string  `json:"file"`
	Seconds float64 `json:"seconds"`
}

func (a *app) record() *cobra.Command {
	var length duration
	cmd := &cobra.Command{
		Use:   "record PANE FILE",
		Short: "Record a pane as an asciicast, for a bug report or a fixture",
		Long: `Record a pane's present screen and all that it draws next, until Ctrl-C or the agent's exit.

Keystrokes are not recorded, but the screen and its scrollback are: read the file before you share it.`,
		Example: "  wilco record reviewer stuck.cast --for 1s\n  wilco explain --cast stuck.cast --agent claude",
		Args:    operands("PANE", "FILE"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return a.completePane()(cmd, args, prefix)
		},
		RunE: a.connected(func(ctx context.Context, conn *client.Client, args []string) error {
			result, err := a.recordPane(ctx, conn, args[0], args[1], time.Duration(length))
			if err != nil {
				return err
			}
			return show(a, result, func(p *printer, r recordResult) {
				p.linef("Recorded %.1f s of %s. `wilco explain --cast %s --agent %s` reads its last screen.", r.Seconds, r.Pane, r.File, r.Agent)
			})
		}),
	}
	cmd.Flags().Var(&length, "for", "stop after this long, such as 5s")
	return cmd
}

func (a *app) recordPane(ctx context.Context, conn *client.Client, name, path string, length time.Duration) (recordResult, error) {
	pane, err := findPane(ctx, conn, name)
	if err != nil {
		return recordResult{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return recordResult{}, fmt.Errorf("%s exists already. Name a new file.", path)
	} else if err != nil {
		return recordResult{}, fmt.Errorf("cannot write %s: %w.", path, causeOf(err))
	}

	tape := &castWriter{out: file}
	err = errors.Join(a.watch(ctx, conn, pane, length, tape), file.Close())
	if tape.began.IsZero() {
		_ = os.Remove(path)
		if err == nil {
			err = errors.New("The recording ended before the server had sent the screen. Try again.")
		}
	}
	return recordResult{pane.Name, agentIn(pane), path, time.Since(tape.began).Round(time.Millisecond).Seconds()}, err
}

func (a *app) watch(ctx context.Context, conn *client.Client, pane protocol.Pane, length time.Duration, tape *castWriter) error {
	ctx, stop := untilSignalled(ctx)
	defer stop()
	terminal, err := conn.DialTerminal(ctx)
	if conn.Close(); err != nil {
		return err
	}
	_, err = attach.Watch(ctx, terminal, attach.Hello{Pane: pane.ID, Token: a.token}, func(cols, rows int, output []byte) error {
		switch {
		case !tape.began.IsZero():
		case length > 0:
			time.AfterFunc(length, stop)
		default:
			a.err.linef("Recording %s. Ctrl-C stops.", pane.Name)
		}
		return tape.write(time.Now(), cols, rows, output)
	})
	return err
}

// findPane leaves it to the server to say what a name means.
func findPane(ctx context.Context, conn *client.Client, name string) (protocol.Pane, error) {
	explanation, err := client.Call(ctx, conn, protocol.PaneExplain, protocol.PaneParams{Pane: name})
	if err != nil {
		return protocol.Pane{}, err
	}
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	if err != nil {
		return protocol.Pane{}, err
	}
	for _, pane := range panes {
		if pane.Name == explanation.Subject {
			return pane, nil
		}
	}
	return protocol.Pane{}, fmt.Errorf("%s was closed or renamed just now.", explanation.Subject)
}
