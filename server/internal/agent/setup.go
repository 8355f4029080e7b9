package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// setupSpec is wiring that an agent takes only from its own folder, for all of its runs.
type setupSpec struct {
	Adds string `toml:"adds"`
	// Folder is the agent's own, below which the files go.
	Folder template   `toml:"folder"`
	Files  []fileSpec `toml:"file"`
}

// fileSpec is a file of wiring, named relative to the folder that it goes in.
type fileSpec struct {
	Name string   `toml:"name"`
	Text template `toml:"text"`
}

func (f fileSpec) check() error {
	if !filepath.IsLocal(f.Name) || !f.Text.given() {
		return errors.New("needs text, and a name that stays inside its folder")
	}
	return nil
}

// render returns the text of each file by its path.
func (s scope) render(files []fileSpec, folder string) map[string]string {
	texts := map[string]string{}
	for _, f := range files {
		texts[filepath.Join(folder, f.Name)] = s.expand(f.Text)
	}
	return texts
}

// Setup is the wiring that a person may install, once, for an agent that cannot be wired at launch.
type Setup struct {
	// Adds says what the agent gains, such as "Wilco's tools".
	Adds string

	folder string
	texts  map[string]string
}

// Setup returns the wiring for the agent as it runs in env. Most agents need none.
func (p *Profile) Setup(env []string) (setup Setup, needed bool) {
	spec, in := p.spec.Setup, scope{env: env}
	folder := filepath.Clean(in.expand(spec.Folder))
	return Setup{spec.Adds, folder, in.render(spec.Files, folder)}, len(spec.Files) > 0
}

// Paths lists the files that Apply writes and Undo removes.
func (s Setup) Paths() []string { return slices.Sorted(maps.Keys(s.texts)) }

// Done reports that every file is there, as this release writes it.
func (s Setup) Done() bool {
	return !slices.ContainsFunc(s.Paths(), func(path string) bool { return !holds(path, s.texts[path]) })
}

// Apply writes the files.
func (s Setup) Apply() error { return writeFiles(s.texts) }

// Undo removes the files, and the folders below the agent's own that this leaves empty.
func (s Setup) Undo() error {
	for _, path := range s.Paths() {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := filepath.Dir(path); len(dir) > len(s.folder) && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

func holds(path, text string) bool {
	found, err := readSmall(path)
	return err == nil && string(found) == text
}

func writeFiles(texts map[string]string) error {
	for path, text := range texts {
		if err := writeFile(path, text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// writeFile leaves a file that is right alone, since another agent may be reading it.
func writeFile(path, text string, mode fs.FileMode) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("there is no folder for %s; is HOME set?", path)
	}
	if holds(path, text) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), mode)
}
