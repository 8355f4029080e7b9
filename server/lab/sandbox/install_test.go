package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeNpm puts a script on PATH in npm's place, so that nothing is fetched.
func fakeNpm(t *testing.T, script string) {
	t.Helper()
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "npm"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	t.Setenv(envTools, t.TempDir())
}

func TestTheNewestIsInstalledBesideThePinned(t *testing.T) {
	needSandbox(t)
	fakeNpm(t, `case "$*" in
		"view @openai/codex version") echo 9.9.9 ;;
		"install --prefix "*" @openai/codex@9.9.9") mkdir -p "$3/node_modules/.bin" ;;
		rebuild*) ;;
		*) exit 1 ;;
	esac`)
	newest, err := Codex.Newest()
	if err != nil {
		t.Fatal(err)
	}
	if err := Install(newest); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(Tools(), "codex-9.9.9", "node_modules", ".bin")); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(Codex.prefix()); err == nil {
		t.Error("it took the pinned copy's place")
	}
}

func TestInstallScriptsRunOnlyInTheSandbox(t *testing.T) {
	needSandbox(t)
	fakeNpm(t, `case "$*" in
		*--ignore-scripts*) mkdir -p "$3/node_modules/.bin" ;;
		*) echo "$HOME" >>"$3/home"; cat /proc/1/cmdline >>"$3/first" ;;
	esac`)
	if err := Install(OpenCode); err != nil {
		t.Fatal(err)
	}
	if first, _ := os.ReadFile(filepath.Join(OpenCode.prefix(), "first")); !strings.HasPrefix(string(first), initName) {
		t.Errorf("the script ran under %q", first)
	}
	if home, _ := os.ReadFile(filepath.Join(OpenCode.prefix(), "home")); strings.Contains(string(home), os.Getenv("HOME")+"\n") {
		t.Errorf("the script had the home %q", home)
	}
}

func TestAFailedInstallLeavesNothingThatLooksWhole(t *testing.T) {
	fakeNpm(t, `[ "$1" = install ] && mkdir -p "$3/node_modules/.bin"; echo no network; exit 1`)
	if _, err := Codex.Newest(); err == nil {
		t.Error("got a newest version from an npm that failed")
	}
	for range 2 {
		if err := Install(Codex); err == nil || !strings.Contains(err.Error(), "no network") {
			t.Errorf("got %v, want npm's complaint", err)
		}
	}
}
