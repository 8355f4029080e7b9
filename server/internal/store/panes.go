package store

import (
	"time"

	"wilco/server/internal/agent"
)

// Pane is what it takes to list a pane and to start it again. Of its environment it has only paths.
type Pane struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Agent     string    `json:"agent"`
	Cwd       string    `json:"cwd"`
	Args      []string  `json:"args,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	// AfterMessage is the number of the last message from before the pane was made.
	AfterMessage int64 `json:"afterMessage"`

	// Front is the profile of an agent that was started by hand in a shell pane.
	Front string `json:"front,omitempty"`
	// Conversation is the id that the agent in front gave its conversation.
	Conversation string `json:"conversation,omitempty"`
	// Place is where that conversation is kept.
	Place agent.Place `json:"place,omitzero"`
	// PID and Started identify the process, so that a later server can end it if it is left behind.
	PID     int   `json:"pid,omitempty"`
	Started int64 `json:"started,omitempty"`
	// EndedAt is zero for a pane that was running when its server stopped.
	EndedAt  time.Time `json:"endedAt,omitzero"`
	ExitCode int       `json:"exitCode,omitempty"`
	// Draft is the text that was set aside.
	Draft string `json:"draft,omitempty"`
	// Closed marks a pane that is no longer listed, and is kept only for its draft.
	Closed bool `json:"closed,omitempty"`
}

// A Rename has a pane's finished messages and its tasks follow it to a new name.
type Rename struct {
	From, To string
	// AfterMessage keeps out the messages of earlier panes that had the name.
	AfterMessage int64
}

func (w *writer) pane(p *Pane) {
	w.exec(`INSERT INTO panes VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record`, p.ID, w.encode(p))
}

func (w *writer) rename(r Rename) {
	w.exec(`UPDATE messages SET sender = ? WHERE sender = ? AND seq > ?`, r.To, r.From, r.AfterMessage)
	w.exec(`UPDATE messages SET target = ? WHERE target = ? AND seq > ?`, r.To, r.From, r.AfterMessage)
	w.exec(`UPDATE OR REPLACE keys SET sender = ? WHERE sender = ?`, r.To, r.From)
	w.exec(`UPDATE tasks SET creator = ? WHERE creator = ?`, r.To, r.From)
	w.exec(`UPDATE tasks SET assignee = ? WHERE assignee = ?`, r.To, r.From)
}

// Panes returns every pane, oldest first.
func (s *Store) Panes() ([]*Pane, error) {
	return collect(query(s, func(p *Pane) []any { return []any{record{p}} }, `SELECT record FROM panes ORDER BY rowid`))
}
