package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// openFiles lists what a process has open, with its descendants in the same process group:
// an agent is often a launcher script in front of the real program.
func openFiles(pid int) []string {
	group, err := syscall.Getpgid(pid)
	if pid <= 0 || err != nil {
		return nil
	}
	var files []string
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		if path, err := os.Readlink(link); err == nil {
			files = append(files, path)
		}
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			if childGroup, err := syscall.Getpgid(child); err == nil && childGroup == group {
				files = append(files, openFiles(child)...)
			}
		}
	}
	return files
}
