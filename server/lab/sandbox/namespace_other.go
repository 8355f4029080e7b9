//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("namespaces need Linux")

func runIsolated(*exec.Cmd) error { return errNotLinux }

func supervise([]string) (int, error) { return 0, errNotLinux }

// NewHost makes one. The listeners are inside it, at the given addresses.
func NewHost(...string) (*Host, error) { return nil, errNotLinux }

func keepHost([]string) (int, error) { return 0, errNotLinux }
