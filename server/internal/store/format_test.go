package store

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
)

var freeze = flag.Bool("freeze", false, "write the fixture of the present format, if there is none")

func fixture(format int) string { return fmt.Sprintf("testdata/format-%d.db", format) }

func TestEveryFormatOpensWhole(t *testing.T) {
	if _, err := os.Stat(fixture(len(migrations))); *freeze && err != nil {
		withSample(t, fixture(len(migrations))).Close()
	}
	schema := func(s *Store) (text string) {
		if err := s.db.QueryRow(`SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema`).Scan(&text); err != nil {
			t.Fatal(err)
		}
		return text
	}
	present := schema(open(t, scratch(t)))

	for format := 1; format <= len(migrations); format++ {
		path := scratch(t)
		save(t, path, must(os.ReadFile(fixture(format))))
		s := open(t, path)
		wantStored(t, s, sample())
		wantMessages(t, found(s, protocol.SearchParams{Words: "設計 👀", From: "lead", To: "RÉVISEUR", Thread: "m1aaaaaa", Since: at}), 1)
		needy := ask[engine.Listing](s, engine.ListMessages{Page: engine.NewPage(protocol.PageParams{}, 1<<20), Attention: true}).Messages
		if !slices.ContainsFunc(needy, func(m *mailbox.Message) bool { return m.ID == "m2aaaaaa" }) || len(needy) == len(sample().Messages) {
			t.Errorf("in format %d, the %d that may need a person are all there are, or lack the one that does", format, len(needy))
		}
		if got := schema(s); got != present {
			t.Errorf("format %d becomes\n%s\nand a new database is\n%s\nAdd a migration; never edit one.", format, got, present)
		}
	}
}

func TestAnUpgradeGivesWhatIsWaitingToThePaneOfThatName(t *testing.T) {
	path := scratch(t)
	save(t, path, must(os.ReadFile(fixture(1))))
	old := must(sql.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: path}).String()))
	must(old.Exec(`UPDATE messages SET target = 'RÉVISEUR', open = true WHERE seq = 1; UPDATE messages SET sender = 'gone', target = 'left' WHERE seq = 4`))
	old.Close()

	s := open(t, path)
	waiting, orphan := ask[*mailbox.Message](s, engine.FindMessage{ID: "m1aaaaaa"}), ask[*mailbox.Message](s, engine.FindMessage{ID: "m4aaaaaa"})
	if waiting.To != (core.Party{Pane: "p:2", Name: "réviseur"}) {
		t.Errorf("it waits for %+v", waiting.To)
	}
	if orphan.From.Name != "gone" || orphan.To.Name != "left" || orphan.From.Is(orphan.To) || orphan.To.Pane == "" {
		t.Errorf("a message between closed panes is from %+v to %+v", orphan.From, orphan.To)
	}
}

func TestADatabaseThatCannotBeReadIsLeftAsItIs(t *testing.T) {
	const userVersionOffset = 63
	newer := must(os.ReadFile(fixture(1)))
	newer[userVersionOffset] = byte(len(migrations) + 1)

	for want, content := range map[string][]byte{"newer Wilco": newer, "is damaged": bytes.Repeat([]byte("not SQLite "), 500)} {
		path := scratch(t)
		save(t, path, content)
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q and the path", err, want)
		}
		if !bytes.Equal(must(os.ReadFile(path)), content) {
			t.Errorf("the database that %s was changed", want)
		}
	}
}

// scratch has characters that mean something in a URL.
func scratch(t *testing.T) string { return filepath.Join(t.TempDir(), "é 100%?#.db") }

func save(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}
