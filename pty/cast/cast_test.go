package cast

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const header = `{"version": 2, "width": 80, "height": 24}` + "\n"

func TestOpen(t *testing.T) {
	const text = header + `[0.5, "o", "\u001b[1m世"]` + "\n\n" + `[1, "i", "\r"]` + "\n" + `[2.25, "r", "100x30"]` + "\n"
	want := &Recording{Cols: 80, Rows: 24, Events: []Event{
		{At: 500 * time.Millisecond, Kind: Output, Data: "\x1b[1m世"},
		{At: time.Second, Kind: Input, Data: "\r"},
		{At: 2250 * time.Millisecond, Kind: Resize, Data: "100x30", Cols: 100, Rows: 30},
	}}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, text)
	w.Close()

	for name, content := range map[string]string{
		"plain":        text,
		"gzip":         zipped.String(),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
	} {
		path := filepath.Join(t.TempDir(), "recording")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Open(path)
		if d := cmp.Diff(want, got); err != nil || d != "" {
			t.Errorf("%s: %v\n%s", name, err, d)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"":      "not an asciicast",
		"hello": "not an asciicast",
		`{"version": 3, "term": {"cols": 80, "rows": 24}}`: "version 2",
		`{"version": 2, "width": 80, "height": 999999999}`: "size 80x999999999 is not between 1x1 and 2000x2000",
		header + `[1, "o", "a"] [2, "o"]`:                  "event 2: want [time, kind, data]",
		header + `[1, "o", "cut o`:                         "event 1: unexpected EOF",
		header + `[1, "r", "wide"]`:                        `event 1: size "wide" is not COLSxROWS`,
		header + `[1, "r", "0x24"]`:                        "event 1: size 0x24 is not between",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
