package paths

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHomeFollowsTheEnvironment(t *testing.T) {
	for _, c := range []struct {
		wilco, config, state string
		want                 Home
	}{
		{"", "", "", Home{"/nowhere/.config/wilco", "/nowhere/.local/state/wilco"}},
		{"", "/c", "relative", Home{"/c/wilco", "/nowhere/.local/state/wilco"}},
		{"/w", "/c", "/s", Home{"/w", "/w/state"}},
	} {
		t.Setenv("HOME", "/nowhere")
		t.Setenv(EnvHome, c.wilco)
		t.Setenv("XDG_CONFIG_HOME", c.config)
		t.Setenv("XDG_STATE_HOME", c.state)
		if got, err := FindHome(); got != c.want || err != nil {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestEveryNameOfAFolderIsOneWorkspace(t *testing.T) {
	t.Setenv(EnvHome, t.TempDir())
	folder, alias := t.TempDir(), filepath.Join(t.TempDir(), "alias")
	must(t, os.Symlink(folder, alias))
	t.Chdir(folder)
	want, err := Find(folder)
	must(t, err)
	for _, name := range []string{".", folder + "/", alias} {
		if got, err := Find(name); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if _, err := Find("missing"); err == nil || !strings.Contains(err.Error(), "does not exist") {
		t.Errorf("got %v", err)
	}
}

func TestSocketsFitAndStayApartUnderLongHomes(t *testing.T) {
	long := "/" + strings.Repeat("h", 200)
	a, b := Home{State: long + "a"}.Workspace("/w"), Home{State: long + "b"}.Workspace("/w")
	if a.Socket == b.Socket || len(a.Socket) > maxSocketPath || len(TerminalSocket(a.Socket)) > maxSocketPath {
		t.Errorf("got %s and %s", a.Socket, b.Socket)
	}
}

func TestFoldersAreClosedAndALinkInTheirPlaceIsRefused(t *testing.T) {
	open, link := filepath.Join(t.TempDir(), "open"), filepath.Join(t.TempDir(), "link")
	must(t, os.Mkdir(open, 0o755))
	must(t, MakePrivate(open))
	if info, _ := os.Stat(open); info.Mode().Perm() != 0o700 {
		t.Errorf("the mode is %v", info.Mode())
	}
	must(t, os.Symlink(open, link))
	if err := MakePrivate(link); err == nil {
		t.Error("a link was accepted")
	}
}

func TestALockPassesToWhoeverStillWaits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(t.Context(), path)
	must(t, err)

	impatient, giveUp := context.WithCancel(t.Context())
	go giveUp()
	if _, err := Lock(impatient, path); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v for a lock that is held", err)
	}
	go unlock()
	next, err := Lock(t.Context(), path)
	must(t, err)
	next()
}
