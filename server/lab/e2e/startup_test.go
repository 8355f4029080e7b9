package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

func TestTwentyClientsAtOnceStartOneServer(t *testing.T) {
	w := open(t)
	for _, end := range []func(){w.stop, w.kill} {
		end()
		var answers [20]outcome
		var clients sync.WaitGroup
		for i := range answers {
			clients.Go(func() { answers[i] = w.run(nil, "--json", "server", "start") })
		}
		clients.Wait()
		w.start()
		for _, answer := range answers {
			equal(t, "a client's answer", answer, w.run(nil, "--json", "server", "status"))
		}
		equal(t, "servers", len(processesWith(t, "cmdline", "server\x00run\x00--workspace\x00"+w.Root)), 1)
	}
}

func TestWhateverIsLeftInPlaceOfTheSocketsIsReplaced(t *testing.T) {
	w := open(t)
	w.kill()
	equal(t, "a stale socket is there", exists(w.Socket), true)
	oneLine(t, w.run(nil, "server", "status"), "no server is running")
	w.start()

	w.stop()
	writeFile(t, w.Socket, "not a socket")
	writeFile(t, paths.TerminalSocket(w.Socket), "nor this")
	w.start()
	w.spawn("demo", "builder").drafts("both sockets work")
}

func TestVeryLongPathsJustWork(t *testing.T) {
	t.Parallel()
	name := strings.Repeat("längé 名前 ", 14) + "?#%/"
	long := strings.Repeat(name, 4)
	r := newRig(t)
	r.home = paths.Home{Config: filepath.Join(r.dir, name), State: filepath.Join(r.dir, name, "state")}
	r.configure()
	w, other := r.window(long+"project?#%"), r.window("other")

	a := w.spawn("demo", "builder", "--turn", "10ms")
	a.finishes(a.send("From here."))
	other.sees("project?#%/builder")
	a.crosses(other, other.send(w.Root+"/builder", "From there."))
	a.drafts("both sockets work")
	equal(t, "the pane's folder", a.pane().Cwd, w.Root)
	equal(t, "the database is in its place", exists(w.Database()), true)

	// A workspace's path has no limit. That of Wilco's own folder has SQLite's.
	oneLine(t, w.run([]string{paths.EnvHome + "=" + filepath.Join(r.dir, long)}, "panes"), "too long", paths.EnvHome)
}

func TestTheStateIsClosedToOtherUsers(t *testing.T) {
	w := open(t)
	for _, path := range []string{w.Home.State, w.State(), filepath.Dir(w.Socket), w.Socket, paths.TerminalSocket(w.Socket)} {
		info, err := os.Stat(path)
		must(t, err)
		equal(t, "others' access to "+path, info.Mode().Perm()&0o077, 0)
	}

	a := w.spawn("demo", "builder", "--turn", "10ms")
	a.finishes(a.send("A private body."))
	a.drafts("a private draft")
	token := ""
	for _, variable := range a.inside() {
		if value, ok := strings.CutPrefix(variable, protocol.EnvToken+"="); ok {
			token = value
		}
	}
	w.stop()
	log, err := os.ReadFile(w.Log())
	must(t, err)
	contains(t, "the log", string(log), "stopping")
	for _, secret := range []string{"private", token, "C.UTF-8"} {
		equal(t, "the log has "+secret, strings.Contains(strings.ReplaceAll(string(log), w.Root, ""), secret), false)
	}
}
