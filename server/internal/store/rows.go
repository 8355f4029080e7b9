package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

var errBadRecord = errors.New("a record is not valid")

// A writer runs statements in a transaction until the first one fails.
type writer struct {
	tx  *sql.Tx
	err error
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.Exec(query, args...)
	}
}

func (w *writer) encode(record any) []byte {
	data, err := json.Marshal(record)
	w.err = errors.Join(w.err, err)
	return data
}

// record scans a JSON column into its target.
type record struct{ target any }

// Scan implements [sql.Scanner].
func (r record) Scan(column any) error {
	data, _ := column.([]byte)
	if err := json.Unmarshal(data, r.target); err != nil {
		return fmt.Errorf("%w: %w", errBadRecord, err)
	}
	return nil
}

// A scanner reads the columns of one row.
type scanner func(...any) error

func scanOne[T any](scan scanner) (value T, _ error) {
	err := scan(&value)
	return value, err
}

// query yields what read makes of each row. The one connection is in use meanwhile, so the loop must not query too.
func query[T any](s *Store, read func(scanner) (T, error), text string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := s.db.Query(text, args...)
		if err != nil {
			yield(none, s.explain(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			if item, err := read(rows.Scan); !yield(item, s.explain(err)) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, s.explain(err))
		}
	}
}

func collect[T any](rows iter.Seq2[T, error]) (items []T, err error) {
	for item, err := range rows {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// first returns the zero T if there is no row.
func first[T any](rows iter.Seq2[T, error]) (none T, _ error) {
	for item, err := range rows {
		if err != nil {
			return none, err
		}
		return item, nil
	}
	return none, nil
}
