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

// query yields a T for each row, scanned into the places that columns gives.
// The one connection is in use meanwhile, so the loop must not query too.
func query[T any](s *Store, columns func(*T) []any, text string, args ...any) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		rows, err := s.db.Query(text, args...)
		if err != nil {
			yield(nil, s.explain(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			item := new(T)
			if err := rows.Scan(columns(item)...); !yield(item, s.explain(err)) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, s.explain(err))
		}
	}
}

func collect[T any](rows iter.Seq2[*T, error]) (items []*T, err error) {
	for item, err := range rows {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// first returns nil if there is no row.
func first[T any](rows iter.Seq2[*T, error]) (*T, error) {
	for item, err := range rows {
		return item, err
	}
	return nil, nil
}
