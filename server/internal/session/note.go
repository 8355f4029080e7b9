package session

import (
	"cmp"
	"encoding/json"
	"reflect"
	"time"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/core/engine"
)

// A note is what a holder keeps in memory for the next server, which may be a newer one. So it only ever gains fields.
type note struct {
	// These list the pane again if the database lacks this run.
	Pane         string            `json:"pane"`
	Name         string            `json:"name"`
	Agent        string            `json:"agent"`
	Cwd          string            `json:"cwd"`
	Args         []string          `json:"args,omitempty"`
	CreatedAt    time.Time         `json:"createdAt"`
	Parent       string            `json:"parent,omitempty"`
	NamedBy      string            `json:"namedBy,omitempty"`
	Conversation string            `json:"conversation,omitempty"`
	Variables    map[string]string `json:"variables,omitempty"`

	// Terminal is as it was asked for, with the environment that never goes to the disk.
	Terminal protocol.Terminal `json:"terminal"`
	Files    []wiredFile       `json:"files,omitempty"`
	// Memory is that of the agent in front, whose process is Of once that has been found.
	Memory agent.Memory `json:"memory"`
	Of     int          `json:"of,omitempty"`
}

func newNote(pane engine.Pane, around protocol.Terminal, launch agent.Launch, run engine.RunID) note {
	return note{
		Pane: cmp.Or(pane.ID, engine.PaneID(run)), Name: pane.Name, Agent: pane.Agent, Cwd: pane.Cwd, Args: pane.Args,
		CreatedAt: pane.CreatedAt, Parent: pane.Parent, NamedBy: pane.NamedBy,
		Conversation: launch.Conversation, Variables: launch.Place.Variables, Terminal: around, Memory: agent.Remember(&launch.Reader, nil),
	}
}

func (n *note) pane() engine.Pane {
	pane := engine.Pane{
		ID: n.Pane, Name: n.Name, Agent: n.Agent, Cwd: n.Cwd, Args: n.Args,
		CreatedAt: n.CreatedAt, Parent: n.Parent, NamedBy: n.NamedBy, Conversation: n.Conversation,
	}
	pane.Place.Variables = n.Variables
	return pane
}

func (n *note) encode() json.RawMessage {
	data, _ := json.Marshal(n) // never fails
	return data
}

// remember brings the holder's note up to date, once the agent's own process is known.
func (s *Session) remember() {
	if memory := agent.Remember(&s.reader, s.probe); s.found && (s.note.Of != s.subject.PID || !reflect.DeepEqual(memory, s.note.Memory)) {
		s.note.Memory, s.note.Of = memory, s.subject.PID
		s.holder.Note(s.note.encode())
	}
}
