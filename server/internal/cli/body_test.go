package cli

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestBodyAsPeopleSaveIt(t *testing.T) {
	const text = "Résumé 日本語 🙂\nsecond line"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, test := range map[string]struct{ saved, refusal string }{
		"UTF-8":              {saved: text},
		"UTF-8 with a BOM":   {saved: "\ufeff" + text},
		"UTF-16LE":           {saved: utf16(unicode.LittleEndian, unicode.UseBOM)},
		"UTF-16BE":           {saved: utf16(unicode.BigEndian, unicode.UseBOM)},
		"UTF-16 with no BOM": {utf16(unicode.LittleEndian, unicode.IgnoreBOM), "byte order mark"},
		"Windows-1252":       {"R\xe9sum\xe9", "not UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readBody("note.txt", strings.NewReader(test.saved), 100)
			if test.refusal == "" && (err != nil || got != text) {
				t.Errorf("got %q, %v", got, err)
			}
			if test.refusal != "" && (err == nil || !strings.Contains(err.Error(), test.refusal)) {
				t.Errorf("got %q, %v; want a refusal with %q", got, err, test.refusal)
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, "y\n"), nil }

func TestEndlessBodyIsRefused(t *testing.T) {
	if _, err := readBody("standard input", endless{}, 100); err == nil || !strings.Contains(err.Error(), "limit of 100 bytes") {
		t.Errorf("got %v", err)
	}
}
