package store

import (
	"database/sql"
	"net/url"
	"os"
)

// HasHistory reports whether the database at path, which it leaves as it is, has ever
// had a pane, a message or a task. One that cannot be read may well have.
func HasHistory(path string) bool {
	if _, err := os.Stat(path); err != nil {
		return false
	}
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return true
	}
	defer db.Close()
	var has bool
	err = db.QueryRow(`SELECT EXISTS (SELECT 1 FROM panes) OR EXISTS (SELECT 1 FROM messages) OR EXISTS (SELECT 1 FROM tasks)`).Scan(&has)
	return has || err != nil
}
