package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// address resolves a target as its sender wrote it. From here on the message goes by the pane's id.
func (e *Engine) address(from core.Party, to string) (core.Party, error) {
	window := e.workspace
	machine, name := e.cutMachine(strings.TrimSpace(to))
	if machine == "" && core.Fold(path.Base(name)) == protocol.Person {
		return personFor(from)
	}
	var err error
	slash := strings.LastIndex(name, "/")
	switch {
	case machine != "" && slash < 0:
		err = core.Invalid("%q names no folder. Another machine's pane is MACHINE:FOLDER/PANE, as `wilco panes --all` lists it.", to)
	case machine != "":
		window, err = e.windowOn(machine, strings.TrimSpace(name[:slash]))
	case slash >= 0:
		window, err = e.windowAt(strings.TrimSpace(name[:slash]))
	}
	name = strings.TrimSpace(name[slash+1:])
	if err := cmp.Or(err, checkTarget(name)); err != nil {
		return core.Party{}, err
	}
	if window != e.workspace {
		return e.paneOfPeer(window, name), nil
	}
	target, err := e.target(name)
	if err == nil && target.Is(from) {
		err = core.Invalid("You are %s, and a pane cannot send to itself. Name another pane.", from.Name)
	}
	return target, err
}

// cutMachine takes another machine's name off the front of a target, and drops this one's. A folder here may have a colon too.
func (e *Engine) cutMachine(to string) (machine, rest string) {
	local := func(workspace string) bool { return sameFolderName(workspace, path.Dir(to)) }
	machine, rest, found := core.CutMachine(to)
	known := func(peer protocol.Peer) bool { return peer.Machine == core.Fold(machine) }
	switch {
	case !found && rest != "" && e.paneWithID(to) == nil && slices.ContainsFunc(e.machines.Peers, known): // Its folder was left out.
	case !found || local(e.workspace) || slices.ContainsFunc(e.met, local):
		return "", to
	case core.Fold(machine) == e.machines.Self:
		return "", rest
	}
	return machine, rest
}

// personFor returns the person as a target. All windows have the same one, so the sender's own has the inbox.
func personFor(from core.Party) (core.Party, error) {
	if !from.IsPane() {
		return core.Party{}, core.Invalid("You are %s, and cannot send to yourself. Name a pane.", protocol.Person)
	}
	return core.Person, nil
}

// target returns the pane of this window that takes messages for a name. It may have been closed just now.
func (e *Engine) target(ref string) (core.Party, error) {
	p, err := e.paneFor(ref)
	if err == nil {
		return p.party(), nil
	}
	for _, closed := range e.closedNamed(ref) {
		if e.awaited(closed) {
			return closed.party(), nil
		}
	}
	return core.Party{}, err
}

// awaited reports a closed pane that still takes messages, for one that a person may start in its place.
func (e *Engine) awaited(closed *pane) bool {
	return e.now.Sub(closed.goneAt) < e.settings.Holds.Gone.Duration
}

// current returns a party under its present name. For a closed pane that is its heir:
// the pane that has its name from a person, or from the pane by.
func (e *Engine) current(party core.Party, by string) core.Party {
	if party.Window != "" || party.Pane == "" {
		return party
	}
	if p := e.paneWithID(party.Pane); p != nil && !p.Closed {
		return p.party()
	}
	if heir := e.paneNamed(party.Name); heir != nil && (heir.NamedBy == "" || heir.NamedBy == by) {
		return heir.party()
	}
	return party
}

// reach is current, for a party that is to get a message.
func (e *Engine) reach(party core.Party, by string) (core.Party, error) {
	if party.IsPerson() {
		return core.Person, nil
	}
	party = e.current(party, by)
	if err := checkTarget(party.OwnName()); err != nil || party.Window != "" {
		return party, err
	}
	if p := e.paneWithID(party.Pane); p == nil || p.Closed && !e.awaited(p) {
		return party, core.NotFound("%s has been closed. `wilco panes` lists the others.", party.Name)
	}
	return party, nil
}

// otherParty returns the target of a reply.
func (e *Engine) otherParty(from core.Party, parent *mailbox.Message) (core.Party, error) {
	other := parent.From
	if e.current(other, "").Is(from) {
		other = parent.To
	}
	if other.IsPerson() {
		return personFor(from)
	}
	return e.reach(other, from.Pane)
}

func checkTarget(name string) error {
	switch core.Fold(name) {
	case "":
		return core.Invalid("The message has no target. Name a pane.")
	case protocol.Wilco:
		return core.Invalid("Wilco's notices need no reply.")
	case protocol.All:
		return core.Invalid("%q means the agents of your own window, and is not a single target. Name one pane.", protocol.All)
	}
	return nil
}

// paneOfPeer returns a pane of another window, with its id if that window has listed it.
func (e *Engine) paneOfPeer(window, ref string) core.Party {
	party := core.Party{Window: window, Name: ref}
	peer, _ := e.peer(window)
	if at := slices.IndexFunc(peer.Panes, func(p protocol.Pane) bool { return p.ID == ref || core.Fold(p.Name) == core.Fold(ref) }); at >= 0 {
		party.Pane, party.Name = peer.Panes[at].ID, peer.Panes[at].Name
	}
	if core.Fold(ref) == protocol.Person {
		party.Pane, party.Name = "", protocol.Person
	}
	party.Name = e.addressOf(window) + "/" + party.Name
	return party
}

// windowAt returns the workspace that a folder's name or path stands for. A
// window whose server has stopped is meant only if no running one fits.
func (e *Engine) windowAt(folder string) (_ string, err error) {
	running, full := e.runningWindows(), path.Clean(folder)
	if path.IsAbs(full) {
		if full, err = ask[string](e, RealPath{Path: full}); err != nil {
			return "", err
		}
	}
	if workspace, err := workspaceAmong(folder, full, running, e.met); workspace != "" || err != nil {
		return workspace, err
	}
	for i, workspace := range running {
		running[i] = e.addressOf(workspace)
	}
	return "", core.NotAmong("window", folder, running)
}

// workspaceAmong returns the one that a folder's name or full path stands for, in the first group that has any.
func workspaceAmong(folder, full string, groups ...[]string) (string, error) {
	for _, workspaces := range groups {
		fitting := slices.DeleteFunc(slices.Clone(workspaces), func(workspace string) bool {
			if strings.Contains(folder, "/") {
				return workspace != full
			}
			return !sameFolderName(workspace, folder)
		})
		switch len(fitting) {
		case 0:
		case 1:
			return fitting[0], nil
		default:
			return "", protocol.Errorf(protocol.CodeAmbiguous, "%d windows have a folder named %q. Use the full path: %s.", len(fitting), folder, core.Listed(fitting))
		}
	}
	return "", nil
}

// addressOf is how a window of any machine is written before "/PANE".
func (e *Engine) addressOf(window string) string {
	if core.MachineOf(window) == "" {
		return addressAmong(e.runningWindows(), window)
	}
	peer, _ := e.peer(window)
	return peer.Address
}

// addressAmong is a workspace's folder name, or its path where another has that name too.
func addressAmong(workspaces []string, workspace string) string {
	if slices.ContainsFunc(workspaces, func(other string) bool { return other != workspace && sameFolderName(other, workspace) }) {
		return workspace
	}
	return path.Base(workspace)
}

func (e *Engine) runningWindows() []string {
	windows := []string{e.workspace}
	for _, peer := range e.peers {
		windows = append(windows, peer.Workspace)
	}
	return windows
}

func sameFolderName(a, b string) bool { return core.Fold(path.Base(a)) == core.Fold(path.Base(b)) }
