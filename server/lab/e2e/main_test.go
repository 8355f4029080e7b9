package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"wilco/server/lab/sandbox"
)

// envBinary hands the built binary to the copy of the tests that runs in the sandbox.
const envBinary = "WILCO_E2E_BINARY"

var (
	// binary is the path of wilco.
	binary = os.Getenv(envBinary)
	// noRealAgents is why this machine cannot run them, if it cannot.
	noRealAgents error
)

func TestMain(m *testing.M) {
	sandbox.Init()
	// The tests mostly wait, so two share a core. The cap keeps them within a user's inotify instances.
	_ = flag.Set("test.parallel", strconv.Itoa(min(2*runtime.GOMAXPROCS(0), 8)))
	if binary != "" {
		os.Exit(m.Run())
	}
	status, err := prepareAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// prepareAndRun does what needs the network or the Go toolchain, then runs the tests in the sandbox.
func prepareAndRun(m *testing.M) (status int, err error) {
	scratch, err := os.MkdirTemp("", "e2e")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	binary = filepath.Join(scratch, "wilco")
	build := exec.Command("go", "build", "-o", binary, "wilco/server/cmd/wilco")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // As it is released.
	if out, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("building wilco: %w\n%s", err, out)
	}
	if noRealAgents = sandbox.Possible(); noRealAgents == nil {
		noRealAgents = sandbox.Install(sandbox.All...)
	}
	if noRealAgents != nil {
		return m.Run(), nil
	}
	return sandbox.Run([]string{envBinary + "=" + binary, "TMPDIR=" + scratch, "CI=" + os.Getenv("CI")}, os.Args)
}

// unavailable skips a test that this machine cannot run. CI has to run them all.
func unavailable(t *testing.T, why error) {
	t.Helper()
	if cmp.Or(os.Getenv("CI"), "false") != "false" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// dependOnSources lists the binary's folders. Go's test cache notes that,
// and so does not replay a pass once a file in them has changed.
var dependOnSources = sync.OnceFunc(func() {
	for _, dir := range []string{"../..", "../../../pty", "../../../protocol"} {
		_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error { return nil })
	}
})
