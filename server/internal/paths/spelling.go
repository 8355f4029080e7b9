package paths

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Real returns the one path by which an existing file is known: with no links and, on macOS,
// whose disks take a name in any letter case or Unicode form, spelled as it is stored.
func Real(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err == nil && runtime.GOOS == "darwin" {
		path = asStored(path)
	}
	return path, err
}

// asStored respells each name in an absolute path as its folder lists it, if that can be read.
func asStored(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = asStored(parent)
	var names []string
	if dir, err := os.Open(parent); err == nil {
		names, _ = dir.Readdirnames(0)
		dir.Close()
	}
	return filepath.Join(parent, storedName(filepath.Base(path), names))
}

// storedName tries letter case last, since a disk may tell cases apart and still not Unicode forms.
func storedName(name string, stored []string) string {
	if slices.Contains(stored, name) {
		return name
	}
	caseless := func(s string) string { return norm.NFD.String(cases.Fold().String(norm.NFD.String(s))) }
	for _, plain := range []func(string) string{norm.NFD.String, caseless} {
		if i := slices.IndexFunc(stored, func(s string) bool { return plain(s) == plain(name) }); i >= 0 {
			return stored[i]
		}
	}
	return name
}

// Within reports that path is folder or lies below it, and returns the way from one to the other. Both are real paths.
func Within(folder, path string) (below string, ok bool) {
	below, err := filepath.Rel(folder, path)
	return below, err == nil && filepath.IsLocal(below)
}
