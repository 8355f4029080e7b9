package store

import (
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/tasks"
)

type taskRecord struct {
	Title     string               `json:"title"`
	Details   string               `json:"details,omitempty"`
	State     protocol.TaskState   `json:"state"`
	CreatedAt time.Time            `json:"createdAt"`
	History   []protocol.TaskEntry `json:"history"`
	Message   string               `json:"message,omitempty"`
	TakenFrom []string             `json:"takenFrom,omitempty"`
	StateBy   string               `json:"stateBy,omitempty"`
	After     []prerequisiteRecord `json:"after,omitempty"`
	Deferred  *deferralRecord      `json:"deferred,omitempty"`
	Told      toldRecord           `json:"told,omitzero"`
}

type prerequisiteRecord struct {
	Seq   int64              `json:"seq"`
	State protocol.TaskState `json:"state"`
}

type deferralRecord struct {
	By     string `json:"by"`
	ByPane string `json:"byPane,omitempty"`
	Hops   int    `json:"hops,omitempty"`
}

type toldRecord struct {
	Pane tasks.Stall `json:"pane,omitempty"`
	Turn tasks.Stall `json:"turn,omitempty"`
	At   time.Time   `json:"at,omitzero"`
}

func (w *writer) task(t *tasks.Task) {
	r := taskRecord{t.Title, t.Details, t.State, t.CreatedAt, t.History, t.Message, t.TakenFrom, t.StateBy, nil, nil, toldRecord(t.Told)}
	for _, first := range t.After {
		r.After = append(r.After, prerequisiteRecord(first))
	}
	if d := t.Deferred; d != nil {
		r.Deferred = &deferralRecord{d.By.Name, d.By.Pane, d.Hops}
	}
	w.exec(`INSERT OR REPLACE INTO tasks (seq, creator, creator_pane, assignee, assignee_pane, open, record) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		t.Seq, t.Creator.Name, t.Creator.Pane, t.Assignee.Name, t.Assignee.Pane, t.Open(), w.encode(r))
}

const selectTasks = `SELECT seq, coalesce(c.name, creator), creator_pane, coalesce(a.name, assignee), assignee_pane, tasks.record
	FROM tasks LEFT JOIN panes c ON c.id = creator_pane LEFT JOIN panes a ON a.id = assignee_pane `

func scanTask(scan scanner) (*tasks.Task, error) {
	t, r := new(tasks.Task), new(taskRecord)
	err := scan(&t.Seq, &t.Creator.Name, &t.Creator.Pane, &t.Assignee.Name, &t.Assignee.Pane, record{r})
	t.Title, t.Details, t.State, t.CreatedAt, t.History = r.Title, r.Details, r.State, r.CreatedAt, r.History
	t.Message, t.TakenFrom, t.StateBy, t.Told = r.Message, r.TakenFrom, r.StateBy, tasks.Told(r.Told)
	for _, first := range r.After {
		t.After = append(t.After, tasks.Prerequisite(first))
	}
	if d := r.Deferred; d != nil {
		t.Deferred = &tasks.Deferral{By: core.Party{Pane: d.ByPane, Name: d.By}, Hops: d.Hops}
	}
	return t, err
}

func (s *Store) tasks(q engine.ListTasks) (listing engine.Listing, _ error) {
	all, err := collect(query(s, scanTask, selectTasks+`WHERE seq < ? AND open >= ? ORDER BY seq DESC LIMIT ?`, q.Page.Before, q.OnlyOpen, q.Page.Limit+1))
	for _, task := range all {
		m, err := s.message(task.Message)
		if err != nil {
			return listing, err
		}
		size := task.Size()
		if m != nil {
			size += m.Size()
		}
		if !q.Page.Takes(size) {
			listing.Next = task.Seq + 1
			break
		}
		listing.Tasks, listing.Messages = append(listing.Tasks, task), append(listing.Messages, m)
	}
	return listing, err
}
