package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// Machines says how this window stands on the relay.
type Machines struct {
	// Self is this machine's name there. It is empty for a window that is not on one.
	Self string
	// Off says why no other machine can be reached, in a clause; it is empty while they can.
	Off string
	// Problem is what a person has to fix.
	Problem string
	Peers   []protocol.Peer
}

var notJoined = Machines{Off: "this machine has joined no relay"}

func (m Machines) apply(e *Engine) {
	m.Peers = slices.Clone(m.Peers)
	e.machines, e.exchange.Machine = m, m.Self
	workspaces := map[string][]string{}
	for _, peer := range m.Peers {
		workspaces[peer.Machine] = append(workspaces[peer.Machine], peer.Workspace)
	}
	for i, peer := range m.Peers {
		m.Peers[i].Address = core.OnMachine(peer.Machine, addressAmong(workspaces[peer.Machine], peer.Workspace))
	}
	for _, q := range e.queues {
		if core.MachineOf(q.window) != "" {
			e.touch(q)
		}
	}
	e.publishWindow()
}

// peer returns another window, of any machine. One that is not listed has only what its name says.
func (e *Engine) peer(window string) (_ protocol.Peer, listed bool) {
	machine := core.MachineOf(window)
	workspace := strings.TrimPrefix(window, core.OnMachine(machine, ""))
	for _, peer := range slices.Concat(e.peers, e.machines.Peers) {
		if peer.Machine == machine && peer.Workspace == workspace {
			return peer, true
		}
	}
	return protocol.Peer{Machine: machine, Workspace: workspace, Address: core.OnMachine(machine, path.Base(workspace))}, false
}

// inReach refuses another machine to a window that is on no relay.
func (e *Engine) inReach(machine string) error {
	if machine != "" && e.machines.Self == "" {
		return core.NotFound("%s cannot be reached, because %s.", machine, e.machines.Off)
	}
	return nil
}

// windowOn returns the window that a folder stands for on another machine. One that is away is meant only if no other fits.
func (e *Engine) windowOn(machine, folder string) (string, error) {
	if err := e.inReach(machine); err != nil {
		return "", err
	}
	var machines, addresses, present, all []string
	for _, peer := range e.machines.Peers {
		if machines = include(machines, peer.Machine); peer.Machine != core.Fold(machine) {
			continue
		}
		if addresses, all = append(addresses, peer.Address), append(all, peer.Workspace); peer.LastSeen.IsZero() {
			present = append(present, peer.Workspace)
		}
	}
	workspace, err := workspaceAmong(folder, path.Clean(folder), present, all)
	switch {
	case workspace != "" || err != nil:
		return core.OnMachine(core.Fold(machine), workspace), err
	case all != nil:
		return "", core.NotAmong("window", machine+":"+folder, addresses)
	case e.machines.Off != "":
		return "", core.NotFound("No window of %s has been seen, and %s.", machine, e.machines.Off)
	case machines == nil:
		return "", core.NotFound("No window of %s has been seen, or of any other machine. Start an agent there first.", machine)
	}
	return "", core.NotAmong("machine", machine, machines)
}

// away returns the wait of the messages for a window of another machine that is out of reach.
func (e *Engine) away(window string) mailbox.Wait {
	peer, listed := e.peer(window)
	var seen string
	switch {
	case peer.Machine == "", listed && peer.LastSeen.IsZero():
		return mailbox.Wait{}
	case listed:
		seen = fmt.Sprintf("%s was last seen %s", peer.Address, peer.LastSeen.Format("on 2 Jan at 15:04"))
	default:
		seen = peer.Address + " is not on the relay"
	}
	if e.machines.Off != "" {
		seen += ", and " + e.machines.Off
	}
	return mailbox.Wait{Hold: protocol.HoldAway, Detail: seen}
}

// vet takes from another machine's message what it has no right to claim: a place in a
// thread that it is no part of, and a shorter chain than this window has counted.
func (e *Engine) vet(m *mailbox.Message) error {
	parent, err := e.message(m.ReplyTo)
	if m.ReplyTo, m.Thread = "", ""; parent != nil && cmp.Or(parent.From.Machine(), parent.To.Machine()) == m.From.Machine() {
		m.ReplyTo, m.Thread = parent.ID, cmp.Or(parent.Thread, parent.ID)
	}
	if p := e.paneWithID(m.To.Pane); p != nil {
		m.Hops = min(max(m.Hops, p.HopsFrom(m.From.Machine(), e.now, e.settings.Guards)), e.settings.Guards.LoopHops+1)
	}
	return err
}

// owesReceipt reports that the server has to stay, for another machine to learn what became of its message.
func (e *Engine) owesReceipt(q *queue) bool {
	return e.machines.Self != "" && slices.ContainsFunc(q.Messages, func(m *mailbox.Message) bool { return e.exchange.Owes(e.now, m) })
}
