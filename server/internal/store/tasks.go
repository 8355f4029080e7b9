package store

import (
	"time"

	"wilco/protocol"
)

// Task is the stored form of a task.
type Task struct {
	Seq      int64  `json:"-"`
	Creator  string `json:"-"`
	Assignee string `json:"-"`

	Title     string               `json:"title"`
	Details   string               `json:"details,omitempty"`
	State     protocol.TaskState   `json:"state"`
	CreatedAt time.Time            `json:"createdAt"`
	History   []protocol.TaskEntry `json:"history"`
	// Message is the id of the latest message that assigned the task.
	Message string `json:"message,omitempty"`
	// TakenFrom has the ids of the panes that the task was taken from.
	TakenFrom []string `json:"takenFrom,omitempty"`
	// StateBy is the id of the pane that last changed the state; empty for the person.
	StateBy string `json:"stateBy,omitempty"`
}

// Open reports that the task is not over.
func (t *Task) Open() bool {
	return t.State != protocol.TaskDone && t.State != protocol.TaskFailed && t.State != protocol.TaskCancelled
}

const selectTasks = `SELECT seq, creator, assignee, record FROM tasks `

func taskColumns(t *Task) []any { return []any{&t.Seq, &t.Creator, &t.Assignee, record{t}} }

func (w *writer) task(t *Task) {
	w.exec(`INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?)`, t.Seq, t.Creator, t.Assignee, t.Open(), w.encode(t))
}

// Task returns the task with this number, or nil.
func (s *Store) Task(seq int64) (*Task, error) {
	return first(query(s, taskColumns, selectTasks+`WHERE seq = ?`, seq))
}

// Tasks returns up to limit tasks numbered below before, newest first.
func (s *Store) Tasks(before int64, onlyOpen bool, limit int) ([]*Task, error) {
	return collect(query(s, taskColumns, selectTasks+`WHERE seq < ? AND open >= ? ORDER BY seq DESC LIMIT ?`, before, onlyOpen, limit))
}

// LastTask returns the highest number that a task has.
func (s *Store) LastTask() (seq int64, err error) {
	err = s.db.QueryRow(`SELECT coalesce(max(seq), 0) FROM tasks`).Scan(&seq)
	return seq, s.explain(err)
}
