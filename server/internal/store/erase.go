package store

import (
	"encoding/json"
	"errors"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/tasks"
)

func (s *Store) erase(scope engine.Erase) (result protocol.EraseResult, _ error) {
	var write engine.Write
	var only []any
	candidates := `WHERE finished AND NOT erased`
	if scope.Before.IsZero() && !slices.ContainsFunc(scope.IDs, func(id string) bool { return tasks.Seq(id) > 0 }) {
		ids, _ := json.Marshal(scope.IDs)
		candidates, only = `WHERE m.id IN (SELECT value FROM json_each(?))`, []any{string(ids)}
	}
	for m, err := range query(s, scanMessage, selectMessages+candidates, only...) {
		if err != nil {
			return result, err
		}
		if scope.Covers(m) {
			m.Erase()
			write.Messages = append(write.Messages, m)
		}
	}
	for task, err := range query(s, scanTask, selectTasks+`WHERE NOT open`) {
		if err != nil {
			return result, err
		}
		if scope.CoversTask(task) && task.Erase() {
			write.Tasks = append(write.Tasks, task)
		}
	}
	write.Bodies = write.Messages
	return protocol.EraseResult{Messages: len(write.Messages), Tasks: len(write.Tasks)}, s.write(write)
}

// compact rebuilds the file and empties its log. SQLite's secure_delete would miss
// the copies that a row leaves behind when it moves, and those from before it was on.
func (s *Store) compact() error {
	// The index keeps a deleted message's words until its segments are merged.
	if _, err := s.db.Exec(`INSERT INTO words (words) VALUES ('optimize'); VACUUM`); err != nil {
		return s.explain(err)
	}
	var busy, frames int
	err := s.db.QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &frames)
	if err == nil && busy != 0 {
		return errors.New("another program is reading " + s.path)
	}
	return s.explain(err)
}
