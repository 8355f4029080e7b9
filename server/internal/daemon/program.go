package daemon

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// keepProgram puts this binary at path. Agents call it there for as long as
// they run, so it must outlast an update that deletes the original.
func keepProgram(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// On macOS it may be a symbolic link.
	if self, err = filepath.EvalSymlinks(self); err != nil {
		return err
	}
	source, err := os.Stat(self)
	if err != nil {
		return err
	}
	// Writing nothing lets a server come back on a full disk.
	if kept, err := os.Stat(path); err == nil && kept.Size() == source.Size() && kept.ModTime().Equal(source.ModTime()) {
		return nil
	}

	partial := path + ".partial"
	_ = os.Remove(partial)
	defer os.Remove(partial)
	if os.Link(self, partial) != nil {
		if err := copyProgram(self, partial); err != nil {
			return err
		}
		if err := os.Chtimes(partial, source.ModTime(), source.ModTime()); err != nil {
			return err
		}
	}
	return os.Rename(partial, path)
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
