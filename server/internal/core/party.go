package core

import (
	"strings"

	"wilco/protocol"
)

// A Party is a sender or a target: a pane, the person or Wilco.
type Party struct {
	// Window is the workspace of another window, after "MACHINE:" if it is another machine's. It is empty for this one.
	Window string
	// Pane is a pane's id. Another window may not have told it yet.
	Pane string
	// Name is only a label. In another window it is FOLDER/NAME.
	Name string
}

// The parties that are no pane.
var (
	Person = Party{Name: protocol.Person}
	Wilco  = Party{Name: protocol.Wilco}
)

// OwnName is the party's name within its own window.
func (p Party) OwnName() string { return p.Name[strings.LastIndex(p.Name, "/")+1:] }

// Machine is empty for a party of this one.
func (p Party) Machine() string { return MachineOf(p.Window) }

// IsPerson reports the person, in any window of this machine.
func (p Party) IsPerson() bool { return p.OwnName() == protocol.Person && p.Machine() == "" }

// IsPane reports a pane of any window. Whoever writes from another machine counts as one, since only its word says otherwise.
func (p Party) IsPane() bool { return !p.IsPerson() && p != Wilco }

// Is goes by id wherever both have one.
func (p Party) Is(other Party) bool {
	if p.Pane != "" && other.Pane != "" {
		return p.Window == other.Window && p.Pane == other.Pane
	}
	return p.Window == other.Window && (p.Name == other.Name || Fold(p.OwnName()) == Fold(other.OwnName()))
}
