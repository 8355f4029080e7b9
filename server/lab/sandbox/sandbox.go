package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	// envInside marks the environment that [Run] built from nothing.
	envInside = "WILCO_LAB_INSIDE"
	// initName is the name under which the program is the sandbox's first process.
	initName = "wilco-lab-init"
	// hostName is the name under which it keeps a [Host].
	hostName = "wilco-lab-host"
	// runtimeDir is the sandbox's XDG_RUNTIME_DIR.
	runtimeDir = "/tmp/runtime"
)

// Check reports why a real agent may not be started from this process, if so.
func Check() error {
	if os.Getenv(envInside) == "" {
		return errors.New("real agents run only inside the sandbox")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("real agents run only without a network, and %s is up", i.Name)
		}
	}
	return nil
}

// Possible reports why this machine cannot make a sandbox, if so.
func Possible() error {
	status, err := Run(nil, []string{"true"})
	if err == nil && status != 0 {
		err = fmt.Errorf("its first process exited with status %d", status)
	}
	if err != nil {
		return fmt.Errorf("no loopback-only namespace can be made here: %w", err)
	}
	return nil
}

// Run runs argv in a sandbox and returns its exit status. The sandbox has
// only loopback, a /tmp of its own, no variable of ours but those in env, and
// its own process table, so nothing that argv starts outlives it.
//
// The calling program must call [Init] before anything else.
func Run(env, argv []string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	path := "/usr/bin:/bin"
	if node, err := exec.LookPath("node"); err == nil {
		path = filepath.Dir(node) + ":" + path
	}
	first := &exec.Cmd{
		Path:   self,
		Args:   append([]string{initName}, argv...),
		Env:    append([]string{envInside + "=1", envTools + "=" + Tools(), "PATH=" + path, "LANG=C.UTF-8", "XDG_RUNTIME_DIR=" + runtimeDir}, env...),
		Stdin:  os.Stdin,
		Stdout: os.Stdout,
		Stderr: os.Stderr,
	}
	err = runIsolated(first)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// A Host is a further network namespace, for a machine of its own. Like the sandbox it has only
// loopback, so real agents may run there. It reaches nothing but what a test serves on its listeners.
type Host struct {
	// Enter goes before a command that is to run there.
	Enter     []string
	Listeners []net.Listener
	Close     func()
}

// Init does the work of a sandbox's first process, or of a host's, and exits. In any other process it returns.
func Init() {
	work := map[string]func([]string) (int, error){initName: supervise, hostName: keepHost}[os.Args[0]]
	if work == nil {
		return
	}
	status, err := work(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		status = 1
	}
	os.Exit(status)
}
