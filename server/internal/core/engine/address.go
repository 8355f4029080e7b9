package engine

import (
	"path"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// address resolves a target as its sender wrote it. From here on the message goes by the pane's id.
func (e *Engine) address(from core.Party, to string) (core.Party, error) {
	window, name := e.workspace, strings.TrimSpace(to)
	if core.Fold(path.Base(name)) == protocol.Person {
		return personFor(from)
	}
	if slash := strings.LastIndex(name, "/"); slash >= 0 {
		var err error
		if window, err = e.windowAt(strings.TrimSpace(name[:slash])); err != nil {
			return core.Party{}, err
		}
		name = strings.TrimSpace(name[slash+1:])
	}
	if err := checkTarget(name); err != nil {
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
	if party.OwnName() == protocol.Person {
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
	if other.OwnName() == protocol.Person {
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
	for _, peer := range e.peers {
		at := slices.IndexFunc(peer.Panes, func(p protocol.Pane) bool { return p.ID == ref || core.Fold(p.Name) == core.Fold(ref) })
		if peer.Workspace == window && at >= 0 {
			party.Pane, party.Name = peer.Panes[at].ID, peer.Panes[at].Name
		}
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
	for _, windows := range [][]string{running, e.met} {
		fitting := slices.DeleteFunc(slices.Clone(windows), func(workspace string) bool {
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
	for i, workspace := range running {
		running[i] = e.addressOf(workspace)
	}
	return "", core.NotAmong("window", folder, running)
}

// addressOf is a window's folder name, or its path where another window has that name too.
func (e *Engine) addressOf(workspace string) string {
	if slices.ContainsFunc(e.runningWindows(), func(other string) bool { return other != workspace && sameFolderName(other, workspace) }) {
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
