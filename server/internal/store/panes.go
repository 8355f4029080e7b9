package store

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
)

type paneRecord struct {
	Agent        string         `json:"agent"`
	Cwd          string         `json:"cwd"`
	Args         []string       `json:"args,omitempty"`
	CreatedAt    time.Time      `json:"createdAt"`
	Parent       string         `json:"parent,omitempty"`
	NamedBy      string         `json:"namedBy,omitempty"`
	Front        string         `json:"front,omitempty"`
	Conversation string         `json:"conversation,omitempty"`
	Place        placeRecord    `json:"place,omitzero"`
	Run          string         `json:"run,omitempty"`
	PID          int            `json:"pid,omitempty"`
	Started      int64          `json:"started,omitempty"`
	EndedAt      time.Time      `json:"endedAt,omitzero"`
	ExitCode     int            `json:"exitCode,omitempty"`
	Stopped      bool           `json:"stopped,omitempty"`
	SeenAt       time.Time      `json:"seenAt,omitzero"`
	DismissedAt  time.Time      `json:"dismissedAt,omitzero"`
	Draft        string         `json:"draft,omitempty"`
	DraftAt      time.Time      `json:"draftAt,omitzero"`
	ClosedAt     time.Time      `json:"closedAt,omitzero"`
	Member       string         `json:"member,omitempty"`
	Called       protocol.Cause `json:"called,omitempty"`
}

type placeRecord struct {
	Variables  map[string]string `json:"variables,omitempty"`
	Folder     string            `json:"folder,omitempty"`
	Transcript string            `json:"transcript,omitempty"`
	Job        string            `json:"job,omitempty"`
}

// A closed pane's row stays, as its messages and tasks have their names from it.
func (w *writer) pane(p engine.Pane) {
	r := paneRecord{
		p.Agent, p.Cwd, p.Args, p.CreatedAt, p.Parent, p.NamedBy, p.Front, p.Conversation, placeRecord(p.Place),
		string(p.Run), p.PID, p.Started, p.EndedAt, p.ExitCode, p.Stopped, p.SeenAt, p.DismissedAt, p.Draft, p.DraftAt, p.ClosedAt, p.Member, p.Called,
	}
	w.exec(`INSERT INTO panes (id, name, closed, has_draft, record) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, closed = excluded.closed, has_draft = excluded.has_draft, record = excluded.record`,
		p.ID, p.Name, p.Closed, p.Draft != "", w.encode(r))
}

const selectPanes = `SELECT id, name, closed, record FROM panes
	WHERE NOT closed OR has_draft OR CAST(record AS TEXT) ->> 'closedAt' NOTNULL ORDER BY place`

func scanPane(scan scanner) (p engine.Pane, _ error) {
	var r paneRecord
	err := scan(&p.ID, &p.Name, &p.Closed, record{&r})
	p.Agent, p.Cwd, p.Args, p.CreatedAt, p.Parent, p.NamedBy = r.Agent, r.Cwd, r.Args, r.CreatedAt, r.Parent, r.NamedBy
	p.Front, p.Conversation, p.Place, p.PID, p.Started = r.Front, r.Conversation, core.Place(r.Place), r.PID, r.Started
	p.Run, p.EndedAt, p.ExitCode, p.Draft, p.DraftAt = engine.RunID(r.Run), r.EndedAt, r.ExitCode, r.Draft, r.DraftAt
	p.Stopped, p.SeenAt, p.DismissedAt, p.ClosedAt = r.Stopped, r.SeenAt, r.DismissedAt, r.ClosedAt
	p.Member, p.Called = r.Member, r.Called
	return p, err
}
