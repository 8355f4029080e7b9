// Package store keeps one window's messages, tasks and panes in SQLite. A write
// that has returned is on the disk.
//
// Its record types are the stored format. It makes no decision, and it never changes a damaged database or deletes one.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"wilco/server/internal/core/engine"
)

// Store is an open database. It is for one goroutine at a time.
type Store struct {
	db   *sql.DB
	path string
	// files are the database and its log, as they were opened.
	files [2]os.FileInfo
}

// Open opens the database at path, new if need be, and brings it up to the present format.
func Open(path string) (*Store, error) {
	s := &Store{path: path}
	if err := s.open(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Store) open() (err error) {
	if err := create(s.path); err != nil {
		return fmt.Errorf("the database cannot be opened: %w", err)
	}
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: s.path, RawQuery: "_pragma=busy_timeout(2000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	s.db, s.files = db, [2]os.FileInfo{}
	if err := s.migrate(); err != nil {
		db.Close()
		return err
	}
	s.files = s.findFiles()
	return nil
}

// create makes a file if there is none. SQLite would make it readable by all, and gives its side files the same mode.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Load returns what a server starts from.
func (s *Store) Load() (stored engine.Stored, err error) {
	err = s.db.QueryRow(`SELECT paused, (SELECT coalesce(max(seq), 0) FROM messages), (SELECT coalesce(max(seq), 0) FROM tasks) FROM state`).
		Scan(&stored.Paused, &stored.LastMessage, &stored.LastTask)
	if err != nil {
		return stored, s.explain(err)
	}
	if stored.Panes, err = collect(query(s, scanPane, selectPanes)); err != nil {
		return stored, err
	}
	if stored.Tasks, err = collect(query(s, scanTask, selectTasks+`WHERE open ORDER BY seq`)); err != nil {
		return stored, err
	}
	stored.Messages, err = collect(query(s, scanMessage, selectMessages+`WHERE open ORDER BY seq`))
	return stored, err
}

// Answer answers a question about the disk.
func (s *Store) Answer(question engine.Question) (any, error) {
	switch q := question.(type) {
	case engine.Write:
		return nil, s.write(q)
	case engine.FindMessage:
		return s.message(q.ID)
	case engine.FindTask:
		return first(query(s, scanTask, selectTasks+`WHERE seq = ?`, q.Seq))
	case engine.FindKey:
		return s.key(q)
	case engine.ListMessages:
		return s.messages(q)
	case engine.SearchMessages:
		return s.search(q)
	case engine.ListTasks:
		return s.tasks(q)
	case engine.NewIDs:
		return s.newIDs(q)
	case engine.ClearFinished:
		return s.clearFinished(q)
	case engine.Unclear:
		return s.unclear(q.Batch)
	case engine.Erase:
		return s.erase(q)
	case engine.Compact:
		return nil, s.compact()
	}
	return nil, fmt.Errorf("the store does not answer %T", question)
}

func (s *Store) write(write engine.Write) error {
	return s.transact(func(w *writer) {
		for _, m := range write.Messages {
			w.unindexIfChanged(m)
			w.message(m)
		}
		for _, m := range write.Bodies {
			w.unindex(m)
			w.body(m)
		}
		for _, task := range write.Tasks {
			w.task(task)
		}
		for _, pane := range write.Panes {
			w.pane(pane)
		}
		for _, m := range slices.Concat(write.Messages, write.Bodies) {
			w.index(m)
		}
		if write.Key != nil {
			w.key(write.Key)
		}
		if write.Paused != nil {
			// The count makes this a real write even when nothing else differs, so it also tests the disk.
			w.exec(`UPDATE state SET paused = ?, writes = writes + 1`, *write.Paused)
		}
	})
}

func (s *Store) transact(write func(*writer)) error {
	if err := s.Repair(); err != nil {
		return err
	}
	tx, err := s.db.Begin()
	if err != nil {
		return s.explain(err)
	}
	w := &writer{tx: tx}
	if write(w); w.err != nil {
		_ = tx.Rollback() // SQLite has often rolled back already; the first error is the one that matters.
		return s.explain(w.err)
	}
	return s.explain(tx.Commit())
}

// explain turns a fault of the database into one line that says what to do.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	code := 0
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		code = fault.Code()
	}
	const primary = 0xff
	switch {
	case code&primary == sqlite3.SQLITE_FULL, code == sqlite3.SQLITE_IOERR_SHMSIZE:
		return fmt.Errorf("the disk that holds %s is full; free some space", s.path)
	case code&primary == sqlite3.SQLITE_CORRUPT, code&primary == sqlite3.SQLITE_NOTADB, errors.Is(err, errBadRecord):
		return fmt.Errorf("the database %s is damaged (%w); restore it from a backup, or move it aside to start afresh", s.path, err)
	}
	return fmt.Errorf("the database %s cannot be used (%w); check its disk and its permissions", s.path, err)
}
