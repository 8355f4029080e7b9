package stdio

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const fionread = unix.TIOCINQ

// isSomeonesOutput tells a pipeline from the idle pipe that many programs give to all that they run.
func isSomeonesOutput(pipe *os.File) bool {
	var name string
	withDescriptor(pipe, func(fd int) { name, _ = os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd)) })
	processes, _ := filepath.Glob("/proc/[0-9]*")
	return slices.ContainsFunc(processes, func(process string) bool {
		output, err := os.Readlink(process + "/fd/1")
		return err == nil && output == name
	})
}
