// Package paths says where Wilco keeps its files, and keeps those places private.
//
// It must not know what the files hold.
package paths

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// EnvHome names the variable that moves configuration, state and sockets under one folder.
const EnvHome = "WILCO_HOME"

const (
	// maxSocketPath is what fits in macOS's sockaddr_un, the smaller of the two systems'.
	maxSocketPath = 103
	// maxDatabasePath is SQLite's limit, less the ending of its journal's name.
	maxDatabasePath = 512 - len("-journal")

	rpcSuffix      = ".sock"
	terminalSuffix = ".term"
	holderSuffix   = ".hold"
)

// Home holds the folders that all of a user's workspaces share.
type Home struct {
	Config string
	State  string
}

// FindHome reads the folders from the environment. It creates nothing.
func FindHome() (Home, error) {
	if home := os.Getenv(EnvHome); home != "" {
		home, err := filepath.Abs(home)
		if err != nil {
			return Home{}, fmt.Errorf("%s: %w", EnvHome, err)
		}
		return Home{Config: home, State: Resolve(filepath.Join(home, "state"))}, nil
	}
	config, err := xdg("XDG_CONFIG_HOME", ".config")
	if err != nil {
		return Home{}, err
	}
	state, err := xdg("XDG_STATE_HOME", ".local/state")
	if err != nil {
		return Home{}, err
	}
	return Home{Config: config, State: Resolve(state)}, nil
}

func xdg(variable, underHome string) (string, error) {
	// The specification has relative values ignored.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "wilco"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for Wilco's files; set HOME or %s", EnvHome)
	}
	return filepath.Join(home, underHome, "wilco"), nil
}

// Resolve follows the links in as much of path as exists, so that the answer
// is the same before and after the rest is created.
func Resolve(path string) string {
	if target, err := Real(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(Resolve(parent), filepath.Base(path))
}

// Settings is the path of config.toml.
func (h Home) Settings() string { return filepath.Join(h.Config, "config.toml") }

// Profiles is the folder of the person's own agent profiles.
func (h Home) Profiles() string { return filepath.Join(h.Config, "profiles") }

// Registry is the folder in which running servers announce themselves to each other.
func (h Home) Registry() string { return filepath.Join(h.State, "servers") }

// Join is this machine's copy of its join file. It lies with the state, since people copy their settings to other machines.
func (h Home) Join() string { return filepath.Join(h.State, "machine.join") }

// MachineID has a random word that tells this machine from another with the same join file.
func (h Home) MachineID() string { return filepath.Join(h.State, "machine.id") }

// Seen is the folder that has the windows of other machines, as each was last seen.
func (h Home) Seen() string { return filepath.Join(h.State, "machines") }

// Trust is the record of what the person has approved at a file's real path.
func (h Home) Trust(file string) string {
	sum := sha256.Sum256([]byte(file))
	return filepath.Join(h.State, "trusted", hex.EncodeToString(sum[:]))
}

// Workspace holds the places of one workspace's server.
type Workspace struct {
	Home Home
	// Root is the real path of the workspace's folder.
	Root string
	// Key is a short file name that stands for Root.
	Key string
	// Socket carries JSON-RPC; see also [TerminalSocket].
	Socket string
}

// Find returns the places of the workspace at folder. It creates nothing.
func Find(folder string) (Workspace, error) {
	home, err := FindHome()
	if err != nil {
		return Workspace{}, err
	}
	root, err := Root(folder)
	if err != nil {
		return Workspace{}, err
	}
	return home.Workspace(root), nil
}

// Root returns the real path of a workspace's folder, which is its identity.
func Root(folder string) (string, error) {
	path, err := filepath.Abs(folder)
	if err != nil {
		return "", fmt.Errorf("the current folder is gone; change to one that exists: %w", err)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasDatabase(Resolve(path)):
		return Resolve(path), nil // Its agents and messages outlast it.
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the workspace %q does not exist; name a folder that does", path)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("the workspace %q is a file; name a folder", path)
	}
	root, err := Real(path)
	// A database is found by the spelling that it was made under.
	if spelled, _ := filepath.EvalSymlinks(path); err == nil && spelled != root && hasDatabase(spelled) && !hasDatabase(root) {
		return spelled, nil
	}
	return root, err
}

func hasDatabase(root string) bool {
	home, err := FindHome()
	if err == nil {
		_, err = os.Stat(home.Workspace(root).Database())
	}
	return err == nil
}

// Workspace returns the places of the workspace whose [Root] is root.
//
// Sockets live with the state, because XDG_RUNTIME_DIR and TMPDIR differ
// between an editor, an SSH login and an agent's sandbox, and all of them must
// find the same server.
func (h Home) Workspace(root string) Workspace {
	key := Digest(root)
	socket := filepath.Join(h.State, "run", key+rpcSuffix)
	if len(socket) > maxSocketPath {
		socket = fmt.Sprintf("/tmp/wilco-%d/%s%s", os.Geteuid(), Digest(socket), rpcSuffix)
	}
	return Workspace{Home: h, Root: root, Key: key, Socket: socket}
}

// Digest is a short word that stands for a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// TerminalSocket is the socket for viewers that goes with a server's RPC socket.
func TerminalSocket(socket string) string {
	return strings.TrimSuffix(socket, rpcSuffix) + terminalSuffix
}

// HolderSocket is the socket of a run's holder. Its name is no longer than that of the server's, beside which it lies.
func HolderSocket(socket, run string) string {
	return filepath.Join(filepath.Dir(socket), run+holderSuffix)
}

// State is the folder of everything that the workspace's server stores.
func (w Workspace) State() string { return filepath.Join(w.Home.State, "workspaces", w.Key) }

// Database is the SQLite file.
func (w Workspace) Database() string { return filepath.Join(w.State(), "wilco.db") }

// Log is the server's log.
func (w Workspace) Log() string { return filepath.Join(w.State(), "server.log") }

// CrashLog has the Go runtime's report of a server that crashed.
func (w Workspace) CrashLog() string { return filepath.Join(w.State(), "crash.log") }

// ServerLock is held by the server for as long as it lives.
func (w Workspace) ServerLock() string { return filepath.Join(w.State(), "server.lock") }

// StartLock is held by the one client that is starting the server.
func (w Workspace) StartLock() string { return filepath.Join(w.State(), "start.lock") }

// TeamLock is held by the one client that is starting or ending the team.
func (w Workspace) TeamLock() string { return filepath.Join(w.State(), "team.lock") }

// Program is the server's own copy of the binary, alone in its folder.
func (w Workspace) Program() string { return filepath.Join(w.State(), "bin", "wilco") }
