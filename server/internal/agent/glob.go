package agent

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"wilco/server/internal/lazy"
)

var (
	literalName = lazy.Regexp(`^(?s:[^*?[\\]|\\.)*$`)
	escapedRune = lazy.Regexp(`(?s)\\(.)`)
)

// fixedPart splits the folder of an absolute glob into the path before any wildcard, and the names from there on.
func fixedPart(glob string) (root string, rest []string) {
	root, rest = "/", strings.Split(filepath.Dir(glob), "/")
	for len(rest) > 0 && literalName().MatchString(rest[0]) {
		root, rest = filepath.Join(root, escapedRune().ReplaceAllString(rest[0], "$1")), rest[1:]
	}
	return root, rest
}

// foldersFor returns the folders to watch for files that match glob, or for the folders that lead to them.
// The first may not exist yet.
// Of those that a wildcard matches it takes the last by name and those changed after since:
// macOS spends a descriptor on each file of a watched folder, and there may be years of them.
func foldersFor(glob string, since time.Time) []string {
	root, rest := fixedPart(glob)
	folders, level := []string{root}, []string{root}
	for _, name := range rest {
		var next []string
		for _, parent := range level {
			matches, _ := filepath.Glob(filepath.Join(globEscaper.Replace(parent), name))
			for i, match := range matches {
				if info, err := os.Stat(match); err == nil && info.IsDir() && (i == len(matches)-1 || info.ModTime().After(since)) {
					next = append(next, match)
				}
			}
		}
		folders, level = append(folders, next...), next
	}
	return folders
}

// leadsTo reports whether path matches glob, or is a folder on the way to what does.
func leadsTo(path, glob string) bool {
	names, depth := strings.Split(glob, "/"), strings.Count(path, "/")+1
	ok, _ := filepath.Match(strings.Join(names[:min(depth, len(names))], "/"), path)
	return ok
}
