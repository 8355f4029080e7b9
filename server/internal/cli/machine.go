package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/link"
	"wilco/server/internal/paths"
	"wilco/server/internal/relay"
)

// membership is how this machine stands on its relay.
type membership struct {
	Machine  string    `json:"machine"`
	Relay    []string  `json:"relay"`
	Machines []machine `json:"machines"`
	// Problem is why the relay cannot be used. The machines are then as they were last seen.
	Problem string `json:"problem,omitempty"`
}

// machine is another one. It is away if none of its servers answers.
type machine struct {
	Name     string    `json:"name"`
	Away     bool      `json:"away"`
	LastSeen time.Time `json:"lastSeen,omitzero"`
	// Workspaces are those that answer, and Panes counts theirs.
	Workspaces []string `json:"workspaces"`
	Panes      int      `json:"panes"`
}

func (a *app) machine() *cobra.Command {
	join := &cobra.Command{
		Use: "join FILE", Short: "Put this machine's workspaces on a relay", Example: "  wilco machine join laptop.join", Args: operands("FILE"),
		RunE: a.asPersonAtHome(func(ctx context.Context, home paths.Home, args []string) error {
			file, err := relay.ReadJoin(args[0])
			if err != nil {
				return err
			}
			peers, err := link.Join(ctx, home, file)
			if err != nil {
				return err
			}
			return show(a, membershipOf(file, peers), func(p *printer, m membership) {
				p.membership(m)
				p.linef("Wilco has its own copy of the key, so you can delete %s.", args[0])
			})
		}),
	}
	leave := bare("machine leave", "Take this machine off its relay, and forget its key", a.asPersonAtHome(func(_ context.Context, home paths.Home, _ []string) error {
		left, err := link.Leave(home)
		if err != nil {
			return err
		}
		return show(a, map[string]bool{"left": left}, func(p *printer, _ map[string]bool) {
			if left {
				p.linef("This machine has left the relay. `wilco relay remove` revokes its key there.")
			} else {
				p.linef("This machine has joined no relay.")
			}
		})
	}))
	return family("machine", "Join a relay, and list the other machines on it", join, bare("machine list", "List the other machines, and when each was last seen", a.listMachines), leave)
}

func (a *app) listMachines(cmd *cobra.Command, _ []string) error {
	home, err := paths.FindHome()
	if err != nil {
		return err
	}
	terms := link.ReadTerms(home)
	if terms.Off != "" {
		return errors.New(cmp.Or(terms.Problem, terms.Off+"; `wilco machine join FILE` joins one"))
	}
	found := survey(cmd.Context(), home, terms)
	err = show(a, found, func(p *printer, m membership) {
		if p.membership(m); m.Problem != "" {
			p.problems([]protocol.Problem{{Message: m.Problem}})
		}
	})
	if err == nil && found.Problem != "" {
		return exitRefused
	}
	return err
}

// asPersonAtHome refuses a pane, which must not decide who can write to the agents. It starts no server.
func (a *app) asPersonAtHome(run func(context.Context, paths.Home, []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		conn, err := a.dial(cmd.Context(), client.Options{})
		inPane := a.token != "" || protocol.Refused(err, protocol.CodeForbidden)
		if err == nil {
			inPane = conn.Server().Pane != ""
			conn.Close()
		}
		if inPane {
			return notForPanes(cmd)
		}
		home, err := paths.FindHome()
		if err != nil {
			return err
		}
		return run(cmd.Context(), home, args)
	}
}

func survey(ctx context.Context, home paths.Home, terms link.Terms) membership {
	peers, err := link.Survey(ctx, home, terms)
	found := membershipOf(terms.Join, peers)
	if err != nil {
		found.Problem = err.Error()
	}
	return found
}

func membershipOf(join relay.Join, peers []protocol.Peer) membership {
	found := membership{Machine: join.Machine, Relay: join.Addresses, Machines: []machine{}}
	for _, peer := range peers {
		if !slices.ContainsFunc(found.Machines, func(m machine) bool { return m.Name == peer.Machine }) {
			found.Machines = append(found.Machines, machine{Name: peer.Machine, Away: true, Workspaces: []string{}})
		}
		switch m := &found.Machines[len(found.Machines)-1]; { // A machine's windows come together.
		case peer.LastSeen.IsZero():
			m.Away, m.LastSeen, m.Workspaces, m.Panes = false, time.Time{}, append(m.Workspaces, peer.Workspace), m.Panes+len(peer.Panes)
		case m.Away && peer.LastSeen.After(m.LastSeen):
			m.LastSeen = peer.LastSeen
		}
	}
	return found
}

func (p *printer) membership(found membership) {
	p.linef("This machine is %s, on the relay at %s.", found.Machine, strings.Join(found.Relay, ", "))
	if len(found.Machines) == 0 {
		p.linef("No other has been seen. One shows once a Wilco server runs on it.")
		return
	}
	var rows [][]span
	for _, m := range found.Machines {
		state, notes := green.of("here"), count(m.Panes, "pane")+" in "+strings.Join(m.Workspaces, ", ")
		if m.Away {
			state, notes = yellow.of("away"), lastSeen(m.LastSeen)
		}
		rows = append(rows, []span{bold.of(m.Name), state, plain.of(notes)})
	}
	p.table([]string{"MACHINE", "STATE", "NOTES"}, rows)
}

func lastSeen(at time.Time) string { return "last seen " + at.Local().Format("2006-01-02 15:04") }
