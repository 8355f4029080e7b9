// Package store keeps one window's messages, tasks and panes in SQLite. A write
// that has returned is on the disk.
//
// It must not know what any state means, and it never repairs or deletes a database.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"wilco/server/internal/queue"
)

// Store is an open database. It is for one goroutine at a time.
type Store struct {
	db   *sql.DB
	path string
}

// Open opens the database at path, new if need be, and brings it up to the present format.
func Open(path string) (*Store, error) {
	// SQLite would create it readable by all, and gives its side files the same mode.
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("the database cannot be opened: %w", err)
	}
	file.Close()

	dsn := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: "_pragma=busy_timeout(2000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db, path}
	if err := s.migrate(); err != nil {
		db.Close()
		return nil, err
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// A Batch is a set of changes that are stored together or not at all.
type Batch struct {
	Messages []*queue.Message
	Tasks    []*Task
	Panes    []*Pane
	// RemovedPanes are ids.
	RemovedPanes []string
	Paused       *bool
	Rename       *Rename
	Key          *Key
}

// Write stores a batch.
func (s *Store) Write(b Batch) error {
	return s.transact(func(w *writer) {
		if b.Rename != nil {
			w.rename(*b.Rename)
		}
		for _, msg := range b.Messages {
			w.message(msg)
		}
		if b.Key != nil {
			w.key(*b.Key)
		}
		for _, task := range b.Tasks {
			w.task(task)
		}
		for _, id := range b.RemovedPanes {
			w.exec(`DELETE FROM panes WHERE id = ?`, id)
		}
		for _, pane := range b.Panes {
			w.pane(pane)
		}
		if b.Paused != nil {
			// The count makes this a real write even when nothing else differs, so it also tests the disk.
			w.exec(`UPDATE state SET paused = ?, writes = writes + 1`, *b.Paused)
		}
	})
}

// Paused reports whether delivery was left paused.
func (s *Store) Paused() (paused bool, err error) {
	err = s.db.QueryRow(`SELECT paused FROM state`).Scan(&paused)
	return paused, s.explain(err)
}

func (s *Store) transact(write func(*writer)) error {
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
