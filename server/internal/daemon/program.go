package daemon

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// program is this binary. It is held open, since an update or a person may delete every copy.
type program struct {
	*os.File
	info os.FileInfo
}

func openProgram() (p program, _ error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self) // On macOS it may be a symbolic link.
	}
	if err == nil {
		p.File, err = os.Open(self)
	}
	if err == nil {
		p.info, err = p.Stat()
	}
	return p, err
}

// keep puts the binary at path. Agents call it there for as long as they run, and holders are run from there.
func (p program) keep(path string) error {
	// Writing nothing lets a server come back on a full disk.
	if kept, err := os.Stat(path); err == nil && kept.Size() == p.info.Size() && kept.ModTime().Equal(p.info.ModTime()) {
		return nil
	}
	partial := path + ".partial"
	_ = os.Remove(partial)
	defer os.Remove(partial)
	var err error
	if !(mark{p.Name(), p.info}).intact() || os.Link(p.Name(), partial) != nil {
		err = p.copyTo(partial)
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a copy of wilco for the agents to call: %w", err)
	}
	return nil
}

func (p program) copyTo(path string) error {
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.NewSectionReader(p, 0, p.info.Size()))
	return errors.Join(err, target.Sync(), target.Close(), os.Chtimes(path, p.info.ModTime(), p.info.ModTime()))
}
