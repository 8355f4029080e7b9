package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/client"
	"wilco/server/internal/git"
	"wilco/server/internal/paths"
	"wilco/server/internal/team"
	"wilco/server/internal/wake"
)

// A teamClient starts and ends a workspace's team, as the person.
type teamClient struct {
	conn      *client.Client
	workspace paths.Workspace
	// changed is signalled at each event.
	changed chan struct{}
}

// withTeam refuses a pane, which must not start agents with arguments that it could write into the file.
func (a *app) withTeam(run func(context.Context, teamClient) error) runFunc {
	return func(cmd *cobra.Command, _ []string) (err error) {
		c := teamClient{changed: make(chan struct{}, 1)}
		c.conn, err = a.dial(cmd.Context(), client.Options{Start: true, OnEvent: func(protocol.Event) { wake.Signal(c.changed) }})
		if err != nil {
			return err
		}
		defer c.conn.Close()
		if c.conn.Server().Pane != "" {
			return notForPanes(cmd)
		}
		if c.workspace, err = paths.Find(c.conn.Server().Workspace); err != nil {
			return err
		}
		return run(cmd.Context(), c)
	}
}

func (c teamClient) lock(ctx context.Context) (unlock func(), _ error) {
	return paths.Lock(ctx, c.workspace.TeamLock())
}

func (c teamClient) file() (team.File, error) {
	here, _ := paths.Root(".") // If it is gone, the workspace will do.
	path, err := team.Find(here, c.workspace.Root)
	if err != nil {
		return team.File{}, err
	}
	return team.Read(path)
}

// plan looks at the window, the repository and this terminal's PATH. It runs nothing that the repository names.
func (c teamClient) plan(ctx context.Context, file team.File) (_ []team.Step, err error) {
	folder := filepath.Dir(file.Path)
	world := team.World{
		Settings: loadSettings(), MadeFor: git.MadeFor, Installed: installedFor(folder),
		Place: func(branch string) (string, error) { return placeFor(ctx, folder, branch) },
	}
	if world.Window, err = client.Call(ctx, c.conn, protocol.WindowGet, protocol.Empty{}); err != nil {
		return nil, err
	}
	if world.Panes, err = client.Call(ctx, c.conn, protocol.PaneList, protocol.Empty{}); err != nil {
		return nil, err
	}
	return file.Plan(world)
}

func placeFor(ctx context.Context, folder, branch string) (string, error) {
	if branch == "" {
		return folder, nil
	}
	repository, err := git.Git{Env: os.Environ(), Wary: true}.Open(ctx, folder)
	if err != nil {
		return "", err
	}
	site, err := repository.Locate(ctx, branch)
	return repository.FolderIn(site.Worktree), err
}

func installedFor(folder string) func(agent string) error {
	profiles, _ := loadProfiles()
	return func(agent string) error {
		profile, ok := profiles.Lookup(agent)
		if !ok {
			return nil // Only the server has it, and will say.
		}
		program := profile.Program(os.Environ())
		if _, err := pty.LookPath(program, os.Environ(), folder); program != "" && err != nil {
			return fmt.Errorf("%s is not installed: there is no %q on PATH", profile.Title, program)
		}
		return nil
	}
}

func (a *app) down() *cobra.Command {
	return bare("down", "End the agents that `wilco up` started, so that it can resume them", a.withTeam(func(ctx context.Context, c teamClient) error {
		stopped, err := c.stop(ctx)
		if err != nil {
			return err
		}
		return show(a, stopped, func(p *printer, stopped []protocol.Pane) {
			for _, pane := range stopped {
				p.linef("Ended %s.", pane.Name)
			}
			if len(stopped) == 0 {
				p.linef("No member of a team is running.")
			} else {
				p.linef("`wilco up` resumes the team.")
			}
		})
	}))
}

func (c teamClient) stop(ctx context.Context) ([]protocol.Pane, error) {
	unlock, err := c.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	panes, err := client.Call(ctx, c.conn, protocol.PaneList, protocol.Empty{})
	var members []string
	for _, pane := range panes {
		if pane.Member != "" && team.Running(pane) {
			members = append(members, pane.ID)
		}
	}
	if len(members) == 0 {
		return nil, err
	}
	return client.Call(ctx, c.conn, protocol.PaneStop, protocol.StopParams{Panes: members})
}
