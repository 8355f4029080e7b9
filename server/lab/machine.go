package lab

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"wilco/server/internal/demo"
	"wilco/server/internal/paths"
	"wilco/server/lab/stub"
)

// Settings are lines of config.toml, by dotted key.
type Settings map[string]any

// A Machine is one user's: a Wilco home, any number of windows, and a model server.
type Machine struct {
	T T
	// Scratch is the folder that has all of it.
	Scratch  string
	Home     paths.Home
	Models   stub.Server
	ModelURL string
	// NoJournal is for traffic that is timed, or too heavy to keep. Its windows follow no events, so there is no audit.
	NoJournal bool

	settings Settings
	// enter goes before each command of a machine that has a network of its own.
	enter []string
	*estate
}

// An estate is what is audited together: one machine, or all that are on a relay.
type estate struct {
	windows []*Window
	agents  []*Agent
	// again has the ids of the messages that a person submitted a second time.
	again   []string
	audited bool
}

// NewMachine makes one with the default settings, but for the changes.
func NewMachine(t T, changes ...Settings) *Machine {
	t.Helper()
	dependOnSources()
	dir, err := os.MkdirTemp("", "") // A test's own folder has a long name, and a socket's path must be short.
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	Must(t, err)

	home := filepath.Join(dir, "wilco")
	m := &Machine{T: t, Scratch: dir, Home: paths.Home{Config: home, State: filepath.Join(home, "state")}, settings: Settings{}, estate: new(estate)}
	m.Configure(changes...)

	server := httptest.NewServer(&m.Models)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.ModelURL = server.URL
	return m
}

// Configure saves config.toml by rename, as an editor does. Running servers reload it.
func (m *Machine) Configure(changes ...Settings) {
	m.T.Helper()
	for _, change := range changes {
		maps.Copy(m.settings, change)
	}
	var text strings.Builder
	for key, value := range m.settings {
		written, err := json.Marshal(value) // For these values that is TOML too.
		Must(m.T, err)
		fmt.Fprintf(&text, "%s = %s\n", key, written)
	}
	WriteFile(m.T, m.Home.Settings()+".new", text.String())
	Must(m.T, os.Rename(m.Home.Settings()+".new", m.Home.Settings()))
}

// WriteProfile gives the person a profile of their own.
func (m *Machine) WriteProfile(name, text string) {
	m.T.Helper()
	WriteFile(m.T, filepath.Join(m.Home.Profiles(), name+".toml"), text)
}

// TypeOnly is the part of a profile that switches the native route off.
const TypeOnly = "\n[[route]]\nname = 'native'\noff = true\n"

// Env is the environment of the person's commands. No real agent can be found on its PATH.
func (m *Machine) Env() []string { return Isolated(m.Scratch, m.Home.Config) }

// Isolated is an environment whose servers and agents keep their files in the given folders.
func Isolated(home, wilcoHome string) []string {
	return []string{
		"HOME=" + home, paths.EnvHome + "=" + wilcoHome, demo.EnvDir + "=" + home, "PATH=" + filepath.Dir(Binary),
		"LANG=C.UTF-8", "SHELL=/bin/sh", "TERM=xterm-256color", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "no-bus"), // Without one, the desktop of whoever runs the tests is found.
	}
}

// SystemPath is the PATH for a pane that runs a shell script.
func SystemPath() string { return "PATH=" + filepath.Dir(Binary) + ":/usr/bin:/bin" }
