package store

import (
	"database/sql/driver"
	_ "embed"
	"fmt"

	"modernc.org/sqlite"

	"wilco/server/internal/core"
	"wilco/server/internal/core/search"
)

//go:embed ids.sql
var fromNamesToIDs string

//go:embed search.sql
var addSearch string

func init() {
	sqlite.MustRegisterDeterministicScalarFunction("fold", 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		name, _ := args[0].(string)
		return core.Fold(name), nil
	})
	// It takes blobs, since a text would end at its first NUL.
	sqlite.MustRegisterDeterministicScalarFunction("tokens", -1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		var texts []string
		for _, arg := range args {
			if text, ok := arg.([]byte); ok {
				texts = append(texts, string(text))
			}
		}
		return search.Index(texts...), nil
	})
}

// migrations[n] takes a database from format n to format n+1. One that has been
// released never changes, and each format has a fixture in testdata.
//
// A record is JSON. Only what a query needs has a column of its own.
var migrations = []string{`
	CREATE TABLE state (paused INTEGER NOT NULL, writes INTEGER NOT NULL);
	INSERT INTO state VALUES (0, 0);

	CREATE TABLE panes (id TEXT PRIMARY KEY, record BLOB NOT NULL);

	CREATE TABLE messages (
		seq      INTEGER PRIMARY KEY,
		id       TEXT NOT NULL UNIQUE,
		sender   TEXT NOT NULL,
		target   TEXT NOT NULL,
		open     INTEGER NOT NULL,
		finished INTEGER NOT NULL,
		cleared  INTEGER NOT NULL DEFAULT 0,
		record   BLOB NOT NULL
	);
	CREATE INDEX messages_open   ON messages (seq) WHERE open;
	CREATE INDEX messages_listed ON messages (seq) WHERE NOT cleared;

	-- Apart, so that a change of state does not write the body again.
	CREATE TABLE bodies (seq INTEGER PRIMARY KEY, body BLOB NOT NULL);

	CREATE TABLE keys (sender TEXT NOT NULL, key TEXT NOT NULL, messages BLOB NOT NULL, PRIMARY KEY (sender, key));

	CREATE TABLE tasks (
		seq      INTEGER PRIMARY KEY,
		creator  TEXT NOT NULL,
		assignee TEXT NOT NULL,
		open     INTEGER NOT NULL,
		record   BLOB NOT NULL
	);
`, `
	ALTER TABLE keys ADD COLUMN request BLOB NOT NULL DEFAULT x'6e756c6c'; -- JSON's null
`, fromNamesToIDs, addSearch}

func (s *Store) migrate() error {
	var format int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
		return s.explain(err)
	}
	if format > len(migrations) {
		return fmt.Errorf("the database %s is from a newer Wilco (format %d; this release reads up to %d) and was left as it is; update Wilco",
			s.path, format, len(migrations))
	}
	if _, err := s.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return s.explain(err)
	}
	for ; format < len(migrations); format++ {
		err := s.transact(func(w *writer) {
			w.exec(migrations[format])
			w.exec(fmt.Sprintf(`PRAGMA user_version = %d`, format+1))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
