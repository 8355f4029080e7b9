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
	here, err := paths.Find(".")
	if err != nil {
		return "", err
	}
	// The socket of a server that crashed counts too: its panes wait to be resumed.
	socket := func(dir string) string { return here.Home.Workspace(dir).Socket }
	if dir, ok := nearest(here.Root, socket); ok {
		return dir, nil
	}
	if dir, ok := nearest(here.Root, func(dir string) string { return filepath.Join(dir, ".git") }); ok {
		return dir, nil
	}
	return here.Root, nil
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
