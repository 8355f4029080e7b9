package client

import (
	"os"
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

func TestEachRuleForTheWorkspaceOverridesTheOneBefore(t *testing.T) {
	t.Setenv(paths.EnvHome, t.TempDir())
	t.Setenv(protocol.EnvWorkspace, "")
	outer, err := paths.Find(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	repository := filepath.Join(outer.Root, "repository")
	here := filepath.Join(repository, "src")
	expect := func(setup error, flag, want string) {
		t.Helper()
		if setup != nil {
			t.Fatal(setup)
		}
		t.Chdir(here)
		if got, err := Workspace(flag); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}

	expect(os.MkdirAll(here, 0o700), "", here)
	expect(os.Mkdir(filepath.Join(repository, ".git"), 0o700), "", repository)
	expect(outer.Prepare(), "", repository)
	t.Cleanup(func() { _ = os.Remove(outer.Socket) })
	expect(os.WriteFile(outer.Socket, nil, 0o600), "", outer.Root)
	expect(nil, ".", here)
	t.Setenv(protocol.EnvWorkspace, "/of/the/pane")
	expect(nil, ".", "/of/the/pane")
}
