package agent

import (
	"errors"
	"os"
	"path/filepath"
)

// The search below one root is bounded, since links can form a loop and a plugin can bring any number of files.
const (
	catalogDepth   = 7
	catalogFolders = 2000
)

// catalog is a set of things that an agent finds by searching folders, and knows by a name that each gives itself.
type catalog struct {
	// Roots are globs for the folders. A relative one counts from each folder between the repository's and the agent's.
	Roots []template `toml:"roots"`
	// File is what makes a folder an entry.
	File string `toml:"file"`
	// Name has the entry's name in that file as its first group. Without a match, the name is the folder's.
	Name pattern `toml:"name"`
}

func (c catalog) check() error {
	if len(c.Roots) > 0 && (c.File == "" || !c.Name.given() || c.Name.re.NumSubexp() == 0) {
		return errors.New("needs a catalog with a file, and a pattern with a group for the name")
	}
	return nil
}

// names returns the name of every entry.
func (c catalog) names(in scope) map[string]bool {
	names, searched := map[string]bool{}, map[string]bool{}
	for _, in.dir = range foldersDownTo(in.dir, "repository") {
		for _, glob := range c.Roots {
			roots, _ := filepath.Glob(in.glob(glob))
			for _, root := range roots {
				if !searched[root] {
					searched[root] = true
					c.search(root, names)
				}
			}
		}
	}
	return names
}

// search goes level by level, so that one large folder does not hide the entries beside it.
func (c catalog) search(root string, names map[string]bool) {
	level, left := []string{root}, catalogFolders
	for range catalogDepth {
		var next []string
		for _, folder := range level {
			entries, _ := os.ReadDir(folder)
			for _, entry := range entries {
				switch path := filepath.Join(folder, entry.Name()); {
				case entry.Name() == c.File:
					names[c.nameIn(path)] = true
				case left > 0 && !entry.Type().IsRegular():
					next, left = append(next, path), left-1
				}
			}
		}
		level = next
	}
}

func (c catalog) nameIn(file string) string {
	text, _ := readSmall(file)
	if match := c.Name.re.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return filepath.Base(filepath.Dir(file))
}
