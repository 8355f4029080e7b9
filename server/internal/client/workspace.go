package client

import (
	"cmp"
	"os"
	"path/filepath"

	"wilco/protocol"
	"wilco/server/internal/git"
	"wilco/server/internal/paths"
	"wilco/server/internal/store"
)

// Workspace returns the folder whose server a command is meant for: the pane's
// own, else the one that flag names, else the nearest one above that has a
// server, else the git root, else the current folder.
//
// A linked worktree counts as its main checkout, unless it has a server or a history of its own.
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
	served, checkout := nearestServer(home, here), nearest(here, func(dir string) string { return filepath.Join(dir, ".git") })
	if gone != nil && served == "" {
		return here, gone
	}
	if main, linked := git.MainOf(here); linked {
		if _, own := paths.Within(checkout, served); !own && !store.HasHistory(home.Workspace(checkout).Database()) {
			subfolder, _ := paths.Within(checkout, here)
			return cmp.Or(nearestServer(home, filepath.Join(main, subfolder)), served, main), nil
		}
	}
	return cmp.Or(served, checkout, here), nil
}

// nearestServer counts the socket of a server that crashed too: its agents wait to be taken up.
func nearestServer(home paths.Home, dir string) string {
	return nearest(dir, func(dir string) string { return home.Workspace(dir).Socket })
}

// nearest returns the first folder from dir upward whose marker exists, or "".
func nearest(dir string, marker func(dir string) string) string {
	for {
		if _, err := os.Stat(marker(dir)); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
