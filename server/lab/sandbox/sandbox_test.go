package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMain(m *testing.M) {
	Init()
	m.Run()
}

func TestNoAgentEnvironmentOutside(t *testing.T) {
	t.Setenv(envInside, "")
	if env, err := Env(t.TempDir(), "http://127.0.0.1:1", "model"); err == nil {
		t.Errorf("got the environment %q outside a sandbox", env)
	}
}

func needSandbox(t *testing.T) {
	t.Helper()
	if err := Possible(); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
}

func TestRun(t *testing.T) {
	needSandbox(t)
	t.Setenv("OUTSIDE", "1")
	for script, want := range map[string]int{
		`exit 7`:                                 7,
		`[ -z "$OUTSIDE" ] && [ "$GIVEN" = 1 ]`:  0,
		`grep -q wilco-lab-init /proc/1/cmdline`: 0,
		`grep -q 127.0.0.1 /proc/net/fib_trie`:   0,
		`grep -qv ^Iface /proc/net/route`:        1,
	} {
		if got, err := Run([]string{"GIVEN=1"}, []string{"sh", "-c", script}); got != want || err != nil {
			t.Errorf("%s: status %d, %v; want %d", script, got, err, want)
		}
	}
}

func TestTmpIsPrivateButForWhatTheCommandIsGiven(t *testing.T) {
	needSandbox(t)
	hidden, given := inTmp(t), inTmp(t)
	unnamed := filepath.Base(hidden)
	script := `cd /tmp && [ ! -e ` + unnamed + ` ] && mkdir ` + unnamed + ` && touch ` + unnamed + `/socket "$GIVEN/result" "$XDG_RUNTIME_DIR/socket"`
	if status, err := Run([]string{"GIVEN=" + given}, []string{"sh", "-c", script}); status != 0 || err != nil {
		t.Fatalf("status %d, %v", status, err)
	}
	for path, want := range map[string]bool{hidden + "/socket": false, runtimeDir + "/socket": false, given + "/result": true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("outside the sandbox, %s exists: %t, want %t", path, err == nil, want)
		}
	}
}

func inTmp(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "sandbox") //nolint:usetesting // TMPDIR may be elsewhere.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
