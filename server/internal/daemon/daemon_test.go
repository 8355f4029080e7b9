package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/holder"
	"wilco/server/internal/paths"
)

const patience = 30 * time.Second

// TestMain is the server or a holder when this binary is launched as one.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "server" {
		_ = Run(context.Background(), os.Args[4])
		return
	}
	if len(os.Args) == 4 && os.Args[1] == holder.Verb {
		_ = holder.Main(os.Args[2], os.Args[3])
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("waited %v for %s", patience, what)
		}
	}
}

// newWorkspace is on a machine of its own, which has no folder for settings yet.
func newWorkspace(t *testing.T) paths.Workspace {
	for _, name := range []string{paths.EnvHome, protocol.EnvSocket, protocol.EnvWorkspace, "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", t.TempDir())
	workspace, err := paths.Find(t.TempDir())
	must(t, err)
	return workspace
}

func connect(t *testing.T, workspace paths.Workspace) *client.Client {
	t.Helper()
	options := client.Options{Workspace: workspace.Root, Start: true}
	c, err := client.Connect(t.Context(), options)
	must(t, err)
	t.Cleanup(func() {
		c.Close()
		_ = client.Stop(context.Background(), options)
		awaitExit(t, workspace)
	})
	return c
}

func awaitExit(t *testing.T, workspace paths.Workspace) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	unlock, err := paths.Lock(ctx, workspace.ServerLock())
	must(t, err)
	unlock()
}

func call[P, R any](t *testing.T, c *client.Client, method protocol.Method[P, R], params P) R {
	t.Helper()
	result, err := client.Call(t.Context(), c, method, params)
	must(t, err)
	return result
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestSettingsAreReloadedHoweverTheyAreSaved(t *testing.T) {
	workspace := newWorkspace(t)
	c, path := connect(t, workspace), workspace.Home.Settings()
	deep := func(n int) string { return fmt.Sprintf("[guards]\ndeep_queue = %d\n", n) }
	expect := func(how string, depth, problems int) (window protocol.Window) {
		t.Helper()
		eventually(t, "a file "+how, func() bool {
			window = call(t, c, protocol.WindowGet, protocol.Empty{})
			return window.DeepQueue == depth && len(window.Problems) == problems
		})
		return window
	}

	write(t, path, deep(1))
	expect("in a new folder", 1, 0)
	write(t, path, deep(2))
	expect("saved in place", 2, 0)
	for n := 3; n <= 4; n++ {
		write(t, path+"~", deep(n))
		must(t, os.Rename(path+"~", path))
		expect("saved by rename", n, 0)
	}

	write(t, path+"~", deep(5)+"loop_gap = 30\n")
	must(t, os.Rename(path+"~", path))
	if problem := expect("with a mistake", 4, 1).Problems[0]; problem.File != path || problem.Line != 3 {
		t.Errorf("got %+v", problem)
	}
	must(t, os.RemoveAll(filepath.Dir(path)))
	expect("deleted with its folder", 10, 0)

	dotfile := filepath.Join(t.TempDir(), "wilco.toml")
	write(t, dotfile, deep(6))
	must(t, os.Mkdir(filepath.Dir(path), 0o700))
	must(t, os.Symlink(dotfile, path))
	expect("that is a link", 6, 0)
	write(t, dotfile, deep(7))
	expect("saved behind its link", 7, 0)
}

func TestProfilesAreReloadedHoweverTheyAreSaved(t *testing.T) {
	workspace := newWorkspace(t)
	c, path := connect(t, workspace), filepath.Join(workspace.Home.Profiles(), "mine.toml")
	titled := func(title string) string { return fmt.Sprintf("extends = 'generic'\ntitle = %q\n", title) }
	expect := func(title string, problems int) (window protocol.Window) {
		t.Helper()
		eventually(t, "a profile "+title, func() bool {
			window = call(t, c, protocol.WindowGet, protocol.Empty{})
			return slices.Contains(window.Agents, protocol.Agent{Name: "mine", Title: title, PersonOnly: true}) && len(window.Problems) == problems
		})
		return window
	}

	write(t, path, titled("in a new folder"))
	expect("in a new folder", 0)
	write(t, path, "\uFEFF"+strings.ReplaceAll(titled("enregistré 保存"), "\n", "\r\n"))
	expect("enregistré 保存", 0)
	write(t, path+"~", titled("saved by rename"))
	must(t, os.Rename(path+"~", path))
	expect("saved by rename", 0)

	write(t, path, titled("with a mistake")+"colour = 1\n")
	if problem := expect("saved by rename", 1).Problems[0]; problem.File != path || problem.Line != 3 || !strings.HasPrefix(problem.Message, "unknown key") {
		t.Errorf("got %+v", problem)
	}

	dotfile := filepath.Join(t.TempDir(), "profile")
	write(t, dotfile, titled("that is a link"))
	must(t, errors.Join(os.Remove(path), os.Symlink(dotfile, path)))
	expect("that is a link", 0)
	write(t, dotfile, titled("saved behind its link"))
	expect("saved behind its link", 0)
}

func TestAServerExitsOnceItHasNoClientAndNoPane(t *testing.T) {
	const idle = 300 * time.Millisecond
	workspace := newWorkspace(t)
	c := connect(t, workspace)
	pid := c.Server().PID
	write(t, workspace.Home.Settings(), fmt.Sprintf("server.idle_exit = %q\nguards.deep_queue = 1", idle))
	eventually(t, "the settings", func() bool { return call(t, c, protocol.WindowGet, protocol.Empty{}).DeepQueue == 1 })
	// Another window's link to it must not keep it.
	write(t, filepath.Join(workspace.Root, "other", "file"), "")
	connect(t, workspace.Home.Workspace(filepath.Join(workspace.Root, "other")))

	time.Sleep(2 * idle)
	call(t, c, protocol.PaneSpawn, protocol.SpawnParams{Agent: "shell", Name: "desk", Terminal: protocol.Terminal{Env: []string{"SHELL=/bin/sh", "PATH=/usr/bin:/bin"}}})
	c.Close()
	time.Sleep(2 * idle)
	if c = connect(t, workspace); c.Server().PID != pid {
		t.Fatal("it exited with a pane running")
	}

	call(t, c, protocol.PaneClose, protocol.CloseParams{Pane: "desk"})
	c.Close()
	awaitExit(t, workspace)
	if _, err := client.Connect(t.Context(), client.Options{Workspace: workspace.Root}); !errors.Is(err, client.ErrNoServer) {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(workspace.Home.Registry()); len(entries) != 1 {
		t.Errorf("the registry has %v", entries)
	}
}

func TestASecondServerIsRefusedAndLeavesTheFirstAlone(t *testing.T) {
	workspace := newWorkspace(t)
	pid := connect(t, workspace).Server().PID
	if err := Run(t.Context(), workspace.Root); err == nil || !strings.Contains(err.Error(), "already running") {
		t.Errorf("got %v", err)
	}
	if connect(t, workspace).Server().PID != pid {
		t.Error("the first server was replaced")
	}
}

func TestTheReasonForAFailedStartReachesTheClient(t *testing.T) {
	workspace := newWorkspace(t)
	write(t, workspace.Database(), strings.Repeat("not a database ", 100))
	_, err := client.Connect(t.Context(), client.Options{Workspace: workspace.Root, Start: true})
	if err == nil || !strings.Contains(err.Error(), workspace.Database()) {
		t.Errorf("got %v", err)
	}
}

func TestTheKeptProgramIsThisOne(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	want, err := os.ReadFile(self)
	must(t, err)
	kept, copied := filepath.Join(t.TempDir(), "wilco"), filepath.Join(t.TempDir(), "wilco")
	write(t, kept, "an older release")
	program, err := openProgram()
	must(t, err)
	defer program.Close()
	must(t, errors.Join(program.keep(kept), program.keep(kept), program.copyTo(copied)))
	for _, path := range []string{kept, copied} {
		got, _ := os.ReadFile(path)
		beside, _ := os.ReadDir(filepath.Dir(path))
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 || !bytes.Equal(got, want) || len(beside) != 1 {
			t.Errorf("%s is not the program, alone in its folder", path)
		}
	}
}
