package client

import (
	"os"
	"path/filepath"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

// Workspace returns the folder whose server a command is meant for: the pane's
// own, else the one that flag names, else the nearest one above that has a
// server, else the git root, else the current folder.
func Workspace(flag string) (string, error) {
	if own := os.Getenv(protocol.EnvWorkspace); own != "" {
		return own, nil
	}
	if flag != "" {
		return paths.Root(flag)
	}
	home, err := paths.FindHome()
	if err != nil {
		return "", err
	}
	here, gone := paths.Root(".")
	if pwd := os.Getenv("PWD"); gone != nil && filepath.IsAbs(pwd) {
		here = paths.Resolve(pwd) // Only the shell still knows where it is.
	} else if gone != nil {
		return "", gone
	}
	// The socket of a server that crashed counts too: its agents wait to be taken up.
	if dir, ok := nearest(here, func(dir string) string { return home.Workspace(dir).Socket }); ok {
		return dir, nil
	}
	if dir, ok := nearest(here, func(dir string) string { return filepath.Join(dir, ".git") }); ok && gone == nil {
		return dir, nil
	}
	return here, gone
}

// nearest returns the first folder from dir upward whose marker exists.
func nearest(dir string, marker func(dir string) string) (string, bool) {
	for {
		if _, err := os.Stat(marker(dir)); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}
