package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/client"
	"wilco/server/internal/daemon"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
)

// checkup is what doctor found.
type checkup struct {
	release
	// Server is absent when none is running.
	Server   *serverStatus      `json:"server,omitempty"`
	Agents   []installation     `json:"agents"`
	Panes    []paneCheck        `json:"panes"`
	Problems []protocol.Problem `json:"problems"`
	// Relay is absent on a machine that has joined none.
	Relay *membership `json:"relay,omitempty"`
	// Notes say what an agent starts without, which may not be the person's to change.
	Notes []string `json:"notes,omitempty"`

	panes []protocol.Pane
}

// paneCheck sorts the sources of a running agent's profile by whether they have been heard from.
type paneCheck struct {
	Name   string                `json:"name"`
	Agent  string                `json:"agent"`
	Live   []protocol.Source     `json:"live"`
	Silent []protocol.Source     `json:"silent"`
	Routes []protocol.RouteState `json:"routes"`
}

func (a *app) doctor() *cobra.Command {
	cmd := bare("doctor", "Check the installed agents, the evidence from running ones, the settings and the relay", func(cmd *cobra.Command, _ []string) error {
		a.err.overwrite("Asking each agent for its version…")
		found, err := a.examine(cmd.Context())
		a.err.overwrite("")
		if err != nil {
			return err
		}
		if err := show(a, found, (*printer).checkup); err != nil || len(found.Problems) == 0 {
			return err
		}
		return exitRefused
	})
	cmd.Long = cmd.Short + ".\n\nIt asks each agent on PATH for its version, starts no server, and exits 1 if it lists a problem."
	return cmd
}

func (a *app) examine(ctx context.Context) (checkup, error) {
	home, err := paths.FindHome()
	if err != nil {
		return checkup{}, err
	}
	files := daemon.ReadConfiguration(home)
	found := checkup{release: release{wire.Version, protocol.Version}, Panes: []paneCheck{}, Problems: append([]protocol.Problem{}, files.Problems...)}

	profiles := slices.DeleteFunc(files.Profiles.All(), func(p *agent.Profile) bool {
		return p.VersionCommand(os.Environ()) == nil && p.File == ""
	})
	found.Agents = make([]installation, len(profiles))
	var asking sync.WaitGroup
	for i, profile := range profiles {
		found.Notes = append(found.Notes, profile.Unwired(os.Environ())...)
		asking.Go(func() { found.Agents[i] = inspect(ctx, profile) })
	}
	a.examineRelay(ctx, home, files, &found)
	if err := a.examineServer(ctx, files.Profiles, &found); err != nil && !errors.Is(err, client.ErrNoServer) {
		found.Problems = append(found.Problems, protocol.Problem{Message: err.Error()})
	}
	found.Problems = append(found.Problems, a.examineHolders(found.panes, found.Server != nil)...)
	asking.Wait()
	return found, nil
}

func (a *app) examineRelay(ctx context.Context, home paths.Home, files daemon.Configuration, found *checkup) {
	problem := files.Terms.Problem
	if files.Terms.Off == "" {
		found.Relay = new(survey(ctx, home, files.Terms))
		problem = found.Relay.Problem
		if root, err := client.Workspace(a.workspaceFlag); err == nil && files.TermsFor(root).Off != "" {
			found.Notes = append(found.Notes, files.TermsFor(root).Off+".")
		}
	}
	if problem != "" {
		found.Problems = append(found.Problems, protocol.Problem{Message: problem})
	}
}

func (a *app) examineServer(ctx context.Context, profiles *agent.Set, found *checkup) error {
	conn, err := a.dial(ctx, client.Options{})
	if err != nil {
		return err
	}
	defer conn.Close()
	status, err := statusOf(ctx, conn)
	if err != nil {
		return err
	}
	found.Server = &status
	for _, problem := range status.Problems {
		if !slices.Contains(found.Problems, problem) {
			found.Problems = append(found.Problems, problem)
		}
	}
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	found.panes = panes
	for _, pane := range panes {
		profile, known := profiles.Lookup(agentIn(pane))
		if !known || pane.PID == 0 || profile.Traits().Shell {
			continue
		}
		explanation, err := client.Call(ctx, conn, protocol.PaneExplain, protocol.PaneParams{Pane: pane.ID})
		if err != nil {
			return err
		}
		check := paneCheck{pane.Name, profile.Name, []protocol.Source{}, []protocol.Source{}, explanation.Routes}
		for _, source := range profile.Sources(os.Environ()) {
			if slices.Contains(explanation.Live, source) {
				check.Live = append(check.Live, source)
			} else {
				check.Silent = append(check.Silent, source)
			}
		}
		found.Panes = append(found.Panes, check)
	}
	return err
}

func (p *printer) checkup(found checkup) {
	p.release(found.release)
	p.line()
	p.installations(found.Agents)
	for _, note := range found.Notes {
		p.line(yellow.of("Note:"), plain.of(note))
	}
	p.line()
	if found.Server == nil {
		p.linef("No server answers for this workspace. Start an agent, and this shows which evidence is live.")
	} else {
		p.server(*found.Server)
	}
	p.paneChecks(found.Panes)
	if p.line(); found.Relay != nil {
		p.membership(*found.Relay)
		p.line()
	}
	p.problems(found.Problems)
	if len(found.Problems) == 0 {
		p.linef("No problems in the settings, the profiles or the storage.")
	}
}

func (p *printer) paneChecks(panes []paneCheck) {
	if len(panes) == 0 {
		return
	}
	var rows [][]span
	for _, pane := range panes {
		rows = append(rows, []span{bold.of(pane.Name), plain.of(pane.Agent), green.of(sourceList(pane.Live)), yellow.of(sourceList(pane.Silent))})
	}
	p.line()
	p.table([]string{"PANE", "AGENT", "LIVE", "SILENT"}, rows)
	if slices.ContainsFunc(panes, func(pane paneCheck) bool { return len(pane.Silent) > 0 }) {
		p.line(faint.of("A transcript or a hook may be silent until the agent's first prompt."))
	}
	for _, pane := range panes {
		for _, r := range pane.Routes {
			if r.Off != "" {
				p.line(yellow.of("Note:"), plain.of(fmt.Sprintf("%s's %s route is off. %s", pane.Name, r.Route, r.Off)))
			}
		}
	}
}

func sourceList(sources []protocol.Source) string {
	if len(sources) == 0 {
		return "-"
	}
	words := make([]string, len(sources))
	for i, source := range sources {
		words[i] = string(source)
	}
	return strings.Join(words, ", ")
}
