package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/daemon"
	"wilco/server/internal/wire"
)

func (a *app) server() *cobra.Command {
	run := bare("server run", "Be the server, in the foreground", a.serve)
	run.Hidden = true
	var noResume bool
	restart := bare("server restart", "Replace the server with this release, and resume the agents that were lost", func(cmd *cobra.Command, args []string) error {
		return a.restartServer(cmd, args, !noResume)
	})
	restart.Long = `Replace the server with this release. Its agents go on working.

Then resume each agent that was lost, as after a stop or a reboot, in its conversation.`
	restart.Flags().BoolVar(&noResume, "no-resume", false, "leave lost panes as they are")
	return family("server", "Look at, start or stop this workspace's server",
		bare("server status", "Describe the running server; this never starts one", a.describeServer(client.Options{})),
		bare("server start", "Start the server unless it is running", a.describeServer(client.Options{Start: true})),
		bare("server stop", "Stop the server and its agents; messages and tasks are kept", a.stopServer),
		restart,
		run,
	)
}

func (a *app) serve(cmd *cobra.Command, _ []string) error {
	workspace, err := client.Workspace(a.workspaceFlag)
	if err != nil {
		return err
	}
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	return daemon.Run(ctx, workspace)
}

type serverStatus struct {
	PID       int    `json:"pid"`
	Socket    string `json:"socket"`
	Workspace string `json:"workspace"`
	release
	Paused   bool               `json:"paused"`
	Problems []protocol.Problem `json:"problems"`
}

func statusOf(ctx context.Context, conn *client.Client) (serverStatus, error) {
	window, err := client.Call(ctx, conn, protocol.WindowGet, protocol.Empty{})
	server := conn.Server()
	return serverStatus{
		PID: server.PID, Socket: server.Socket, Workspace: server.Workspace,
		release: release{server.Version, server.ProtocolVersion},
		Paused:  window.Paused, Problems: append([]protocol.Problem{}, window.Problems...),
	}, err
}

func (a *app) describeServer(options client.Options) runFunc {
	return func(cmd *cobra.Command, _ []string) error {
		conn, err := a.dial(cmd.Context(), options)
		if err != nil {
			return err
		}
		defer conn.Close()
		status, err := statusOf(cmd.Context(), conn)
		if err != nil {
			return err
		}
		return show(a, status, (*printer).serverStatus)
	}
}

func (p *printer) serverStatus(s serverStatus) {
	p.server(s)
	p.problems(s.Problems)
}

func (p *printer) server(s serverStatus) {
	p.linef("wilco %s is running as process %d.", s.Version, s.PID)
	p.line(faint.of("Workspace:"), plain.of(s.Workspace))
	p.line(faint.of("Socket:   "), plain.of(s.Socket))
	if s.Version != wire.Version {
		p.linef("This command is wilco %s. `wilco server restart` replaces the server.", wire.Version)
	}
	if s.Paused {
		p.line(yellow.of("Delivery is paused until `wilco resume`."))
	}
}

func (p *printer) problems(problems []protocol.Problem) {
	for _, problem := range problems {
		p.line(red.of("Problem:"), plain.of(placeOf(problem)), plain.of(problem.Message))
	}
}

func placeOf(problem protocol.Problem) string {
	switch {
	case problem.File == "":
		return ""
	case problem.Line == 0:
		return problem.File + ":"
	default:
		return problem.File + ":" + strconv.Itoa(problem.Line) + ":"
	}
}

type stopResult struct {
	Stopped bool `json:"stopped"`
}

func (a *app) stopServer(cmd *cobra.Command, _ []string) error {
	options, err := a.asCaller(client.Options{})
	if err == nil {
		err = client.Stop(cmd.Context(), options)
	}
	if err != nil && !errors.Is(err, client.ErrNoServer) {
		return err
	}
	return show(a, stopResult{err == nil}, func(p *printer, result stopResult) {
		if result.Stopped {
			p.linef("Stopped. `wilco server restart` brings it back with its agents.")
		} else {
			p.linef("No server was running.")
		}
	})
}

type restartResult struct {
	serverStatus
	Resumed []string `json:"resumed"`
}

func (a *app) restartServer(cmd *cobra.Command, args []string, resume bool) error {
	options, err := a.asCaller(client.Options{})
	if err == nil {
		err = client.Restart(cmd.Context(), options)
	}
	if err != nil {
		return err
	}
	return a.connected(func(ctx context.Context, conn *client.Client, _ []string) error {
		var resumed []protocol.Pane
		if resume {
			if resumed, err = resumeLost(ctx, conn); err != nil {
				return err
			}
		}
		names := []string{}
		for _, pane := range resumed {
			names = append(names, pane.Name)
		}
		status, err := statusOf(ctx, conn)
		if err != nil {
			return err
		}
		return show(a, restartResult{status, names}, func(p *printer, _ restartResult) {
			p.serverStatus(status)
			if len(resumed) > 0 {
				p.linef("Resumed %s.", strings.Join(names, ", "))
			}
			for _, pane := range resumed {
				if pane.SavedDraft {
					p.linef("%s has a saved draft. `wilco draft restore %[1]s` puts it back.", pane.Name)
				}
			}
		})
	})(cmd, args)
}

// resumeLost goes on past a pane that cannot start, so that one missing program strands no other agent.
func resumeLost(ctx context.Context, conn *client.Client) ([]protocol.Pane, error) {
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	if err != nil {
		return nil, err
	}
	resumed, stranded, cause := []protocol.Pane{}, []string{}, error(nil)
	for _, pane := range panes {
		if !pane.Lost {
			continue
		}
		if _, err := client.Call(ctx, conn, protocol.PaneRestart, protocol.RestartParams{Pane: pane.ID, Terminal: thisTerminal()}); err != nil {
			stranded, cause = append(stranded, pane.Name), cmp.Or(cause, err)
		} else {
			resumed = append(resumed, pane)
		}
	}
	if cause != nil {
		return nil, fmt.Errorf("The server restarted and resumed every agent but %s. %w", strings.Join(stranded, ", "), cause)
	}
	return resumed, nil
}
