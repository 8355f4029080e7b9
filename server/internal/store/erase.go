package store

import (
	"errors"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
)

func (s *Store) erase(scope engine.Erase) (result protocol.EraseResult, _ error) {
	var write engine.Write
	for m, err := range query(s, scanMessage, selectMessages+`WHERE finished AND NOT erased`) {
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
	if _, err := s.db.Exec(`VACUUM`); err != nil {
		return s.explain(err)
	}
	var busy, frames int
	err := s.db.QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &frames)
	if err == nil && busy != 0 {
		return errors.New("another program is reading " + s.path)
	}
	return s.explain(err)
}
