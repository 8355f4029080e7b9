package agent

import (
	"fmt"
	"os"
	"path/filepath"

	"wilco/pty"
)

// openFiles lists what a process has open, with its descendants in the same job:
// an agent is often a launcher script in front of the real program.
func openFiles(pid int) (files []string) {
	for _, process := range pty.Job(pid) {
		links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", process.PID))
		for _, link := range links {
			if path, err := os.Readlink(link); err == nil {
				files = append(files, path)
			}
		}
	}
	return files
}
