package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/lab"
)

func TestTwentyClientsAtOnceStartOneServer(t *testing.T) {
	w := open(t)
	for _, end := range []func(){w.Stop, w.Kill} {
		end()
		var answers [20]lab.Outcome
		var clients sync.WaitGroup
		for i := range answers {
			clients.Go(func() { answers[i] = w.Run("--json", "server", "start") })
		}
		clients.Wait()
		w.Start()
		for _, answer := range answers {
			lab.Equal(t, "a client's answer", answer, w.Run("--json", "server", "status"))
		}
		lab.Equal(t, "servers", len(processesWith(t, "cmdline", "server\x00run\x00--workspace\x00"+w.Root)), 1)
	}
}

func TestWhateverIsLeftInPlaceOfTheSocketsIsReplaced(t *testing.T) {
	w := open(t)
	w.Kill()
	lab.Equal(t, "a stale socket is there", lab.Exists(w.Socket), true)
	oneLine(t, w.Run("server", "status"), "no server is running")
	w.Start()

	w.Stop()
	lab.WriteFile(t, w.Socket, "not a socket")
	lab.WriteFile(t, paths.TerminalSocket(w.Socket), "nor this")
	w.Start()
	w.Spawn("demo", "builder").Drafts("both sockets work")
}

func TestVeryLongPathsJustWork(t *testing.T) {
	name := strings.Repeat("längé 名前 ", 14) + "?#%/"
	long := strings.Repeat(name, 4)
	r := newMachine(t)
	r.Home = paths.Home{Config: filepath.Join(r.Scratch, name), State: filepath.Join(r.Scratch, name, "state")}
	r.Configure()
	w, other := r.Window(long+"project?#%"), r.Window("other")

	a := w.Spawn("demo", "builder", "--turn", "10ms")
	a.Finishes(a.Send("From here."))
	other.Sees("project?#%/builder")
	crosses(a, other, other.Send(w.Root+"/builder", "From there."))
	a.Drafts("both sockets work")
	lab.Equal(t, "the pane's folder", a.Pane().Cwd, w.Root)
	lab.Equal(t, "the database is in its place", lab.Exists(w.Database()), true)

	// A workspace's path has no limit. That of Wilco's own folder has SQLite's.
	oneLine(t, w.With(paths.EnvHome+"="+filepath.Join(r.Scratch, long)).Run("panes"), "too long", paths.EnvHome)
}

func TestTheStateIsClosedToOtherUsers(t *testing.T) {
	w := open(t)
	for _, path := range []string{w.Home.State, w.State(), filepath.Dir(w.Socket), w.Socket, paths.TerminalSocket(w.Socket)} {
		info, err := os.Stat(path)
		lab.Must(t, err)
		lab.Equal(t, "others' access to "+path, info.Mode().Perm()&0o077, 0)
	}

	a := w.Spawn("demo", "builder", "--turn", "10ms")
	a.Finishes(a.Send("A private body."))
	a.Drafts("a private draft")
	token := ""
	for _, variable := range a.Environ() {
		if value, ok := strings.CutPrefix(variable, protocol.EnvToken+"="); ok {
			token = value
		}
	}
	w.Stop()
	log, err := os.ReadFile(w.Log())
	lab.Must(t, err)
	lab.Contains(t, "the log", string(log), "stopping")
	for _, secret := range []string{"private", token, "C.UTF-8"} {
		lab.Equal(t, "the log has "+secret, strings.Contains(strings.ReplaceAll(string(log), w.Root, ""), secret), false)
	}
}
