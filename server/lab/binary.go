package lab

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"wilco/server/lab/sandbox"
)

// envBinary hands the built binary to the copy of a program that runs in the sandbox.
const envBinary = "WILCO_LAB_BINARY"

var (
	// Binary is the path of wilco.
	Binary = os.Getenv(envBinary)
	// noRealAgents is why this machine cannot run them, if it cannot.
	noRealAgents error
)

// Compile builds a program as a release is built.
func Compile(program, pkg string) error {
	cmd := exec.Command("go", "build", "-ldflags", "-s -w", "-o", program, pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// WithBinary builds wilco for the time that work takes, unless there is a [Binary] already.
func WithBinary(work func() error) error {
	if Binary == "" {
		dir, err := os.MkdirTemp("", "lab")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		Binary = filepath.Join(dir, "wilco")
		if err := Compile(Binary, "wilco/server/cmd/wilco"); err != nil {
			return err
		}
	}
	return work()
}

// Install gets this machine ready to run real agents, or says why it cannot.
func Install(agents ...sandbox.Agent) error {
	if err := sandbox.Possible(); err != nil {
		return err
	}
	return sandbox.Install(agents...)
}

// Rerun runs this program again in the sandbox, with the same [Binary], and returns its exit status.
// The program must call [sandbox.Init] before anything else.
func Rerun(env []string, args ...string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp("", "lab")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	return sandbox.Run(append(env, envBinary+"="+Binary, "TMPDIR="+scratch, "CI="+os.Getenv("CI")), append([]string{self}, args...))
}

// Main runs a package's tests on the built binary. If they need real agents, it runs them in the sandbox.
func Main(m *testing.M, agents ...sandbox.Agent) {
	sandbox.Init()
	status := 0
	err := WithBinary(func() (err error) {
		if len(agents) > 0 && sandbox.Check() != nil {
			if noRealAgents = Install(agents...); noRealAgents == nil {
				status, err = Rerun(nil, os.Args[1:]...)
				return err
			}
		}
		status = m.Run()
		return nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// MainAsWilco runs a package's tests with the test binary on PATH as each of the commands.
// The one called wilco is the [Binary], so that the race detector sees the server too.
func MainAsWilco(m *testing.M, commands map[string]func()) { testscript.Main(asWilco{m}, commands) }

type asWilco struct{ *testing.M }

func (m asWilco) Run() int {
	Binary, _ = exec.LookPath("wilco") // testscript has just put it there.
	return m.M.Run()
}

// dependOnSources lists the binary's folders. Go's test cache notes that,
// and so does not replay a pass once a file in them has changed.
var dependOnSources = sync.OnceFunc(func() {
	_, here, _, _ := runtime.Caller(0)
	for _, dir := range []string{"server", "pty", "protocol"} {
		_ = filepath.WalkDir(filepath.Join(here, "../../..", dir), func(string, fs.DirEntry, error) error { return nil })
	}
})
