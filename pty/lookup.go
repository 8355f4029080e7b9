package pty

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// LookPath returns the file that a command in this environment and folder would run.
func LookPath(name string, env []string, dir string) (string, error) {
	return Command{Argv: []string{name}, Env: env, Dir: dir}.program()
}

// program returns the file to run. [exec.LookPath] alone would search our own
// PATH and not the command's.
func (c Command) program() (string, error) {
	if len(c.Argv) == 0 {
		return "", errors.New("no program was named")
	}
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return "", err
	}
	// Starting would blame the program for a missing folder.
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s", dir)
	}

	name := c.Argv[0]
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		path, err := exec.LookPath(name)
		if errors.Is(err, os.ErrNotExist) {
			err = &exec.Error{Name: name, Err: exec.ErrNotFound}
		}
		return path, err
	}
	for _, folder := range filepath.SplitList(c.searchPath()) {
		// A relative entry would let a checked-out file stand in for the program.
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func (c Command) searchPath() string {
	for _, entry := range slices.Backward(c.Env) {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			return path
		}
	}
	return ""
}
