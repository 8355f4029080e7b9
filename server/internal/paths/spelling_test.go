package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPathIsSpelledAsItIsStored(t *testing.T) {
	top, err := Real(t.TempDir())
	must(t, err)
	stored := filepath.Join(top, "Caf\u00e9", "Проекти\u0306", "ΟΔΟΣ")
	must(t, os.MkdirAll(stored, 0o700))
	for _, typed := range []string{"Caf\u00e9/Проекти\u0306/ΟΔΟΣ", "Cafe\u0301/Проект\u0439/ΟΔΟΣ", "CAFE\u0301/проект\u0439/οδος"} {
		if got := asStored(filepath.Join(top, typed)); got != stored {
			t.Errorf("%+q: got %+q", typed, got)
		}
	}
}

func TestNamesThatADiskTellsApartStayApart(t *testing.T) {
	stored := []string{"CAF\u00c9", "caf\u00e9", "cafe"}
	for typed, want := range map[string]string{"caf\u00e9": "caf\u00e9", "cafe\u0301": "caf\u00e9", "CAFE\u0301": "CAF\u00c9", "unlisted": "unlisted"} {
		if got := storedName(typed, stored); got != want {
			t.Errorf("%+q: got %+q, want %+q", typed, got, want)
		}
	}
}
