package e2e

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/server/internal/demo"
	"wilco/server/internal/paths"
	"wilco/server/lab/stub"
)

// patience bounds every wait. On a crowded machine, Codex takes half of it to start its shared server.
const patience = time.Minute

// aWhile is several times the quick timers.
const aWhile = time.Second

// settings are lines of config.toml, by dotted key.
type settings map[string]any

// quick shortens the timers that most tests only have to sit out.
var quick = settings{"holds.typing": "300ms", "holds.settling": "100ms"}

// A rig is one user's machine: a Wilco home, any number of windows, and a model server.
type rig struct {
	t        *testing.T
	dir      string
	home     paths.Home
	settings settings
	models   stub.Server
	modelURL string
}

func newRig(t *testing.T, changes ...settings) *rig {
	t.Helper()
	dependOnSources()
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // The test's own folder has a long name, and a socket's path must be short.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)

	home := filepath.Join(dir, "wilco")
	must(t, os.Mkdir(home, 0o700))
	r := &rig{t: t, dir: dir, home: paths.Home{Config: home, State: filepath.Join(home, "state")}, settings: maps.Clone(quick)}
	r.configure(changes...)

	server := httptest.NewServer(&r.models)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.modelURL = server.URL
	return r
}

// configure saves config.toml by rename, as an editor does. Running servers reload it.
func (r *rig) configure(changes ...settings) {
	r.t.Helper()
	for _, change := range changes {
		maps.Copy(r.settings, change)
	}
	var text strings.Builder
	for key, value := range r.settings {
		fmt.Fprintf(&text, "%s = %#v\n", key, value)
	}
	writeFile(r.t, r.home.Settings()+".new", text.String())
	must(r.t, os.Rename(r.home.Settings()+".new", r.home.Settings()))
}

// env is the environment of the person's commands. No real agent can be found on its PATH.
func (r *rig) env() []string {
	return []string{
		"HOME=" + r.dir,
		"PATH=" + filepath.Dir(binary),
		"LANG=C.UTF-8",
		paths.EnvHome + "=" + r.home.Config,
		demo.EnvDir + "=" + r.dir,
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func writeScript(t *testing.T, path, script string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// eventually waits for a condition that announces itself by no event, or by too many to follow.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", patience, what)
		}
	}
}

// throughout checks that something does not change, for long enough that a wrong timer would fire.
func throughout(t *testing.T, span time.Duration, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(25 * time.Millisecond) {
		if !holds() {
			t.Fatalf("it did not stay so that %s", what)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
