package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"wilco/server/internal/core/engine"
)

// runsFolder has a private folder for each run.
func (set *Set) runsFolder() string { return filepath.Join(set.State, "runs") }

func (set *Set) folderOf(run engine.RunID) string {
	return filepath.Join(set.runsFolder(), string(run))
}

func (set *Set) removeFiles(run engine.RunID) {
	_ = os.RemoveAll(set.folderOf(run))
	_ = os.Remove(set.addressOf(run).Socket()) // A holder that was killed leaves it.
}

// A wiredFile is one that a launch has written, and that its agent may read again.
type wiredFile struct {
	Path string      `json:"path"`
	Mode fs.FileMode `json:"mode"`
	Data []byte      `json:"data"`
}

func readWiring(roots []string) (files []wiredFile) {
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				info, gone := entry.Info()
				if data, err := os.ReadFile(path); err == nil && gone == nil {
					files = append(files, wiredFile{path, info.Mode().Perm(), data})
				}
			}
			return nil
		})
	}
	return files
}

// Reachable reports that the socket of every run that goes on is in its place.
func (set *Set) Reachable() bool {
	for _, s := range set.sessions {
		if s.lives() && s.holder.Unreachable() {
			return false
		}
	}
	return true
}

func (s *Session) lives() bool { return !s.exited && s.last.Load() == nil }

// Repair makes again whatever has been deleted of the files of the runs that go on.
func (set *Set) Repair() (err error) {
	for _, s := range set.sessions {
		if s.lives() {
			s.holder.Relisten()
			err = errors.Join(err, s.restoreFiles())
		}
	}
	return err
}

func (s *Session) restoreFiles() error {
	err := os.MkdirAll(s.set.folderOf(s.run), 0o700)
	for _, file := range s.note.Files {
		if _, missing := os.Stat(file.Path); missing != nil {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file.Path), 0o700), os.WriteFile(file.Path, file.Data, file.Mode))
		}
	}
	return err
}
