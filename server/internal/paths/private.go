package paths

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Prepare creates the workspace's folders, closed to other users.
func (w Workspace) Prepare() error {
	if len(w.Database()) > maxDatabasePath {
		return fmt.Errorf("the path of Wilco's own folder is too long for a database; set %s to a shorter one", EnvHome)
	}
	for _, dir := range []string{
		w.Home.State,
		w.Home.Registry(),
		w.State(),
		filepath.Dir(w.Program()),
		filepath.Dir(w.Socket),
	} {
		if err := MakePrivate(dir); err != nil {
			return err
		}
	}
	return nil
}

// MakePrivate creates a folder that is closed to other users. It refuses one that someone else got to first, as anyone can under /tmp.
func MakePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot create Wilco's folder (%w); fix that, or set %s to another folder", err, EnvHome)
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("%s is a link or belongs to another user; remove it, or set %s to another folder", dir, EnvHome)
	}
	if info.Mode().Perm() == 0o700 {
		return nil
	}
	return os.Chmod(dir, 0o700)
}

// WritePrivate replaces a file with one that is closed to other users. No reader sees half of it.
func WritePrivate(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
