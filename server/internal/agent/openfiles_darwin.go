package agent

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const lsofTimeout = 5 * time.Second

// openFiles lists what the job that pid belongs to has open:
// an agent is often a launcher script in front of the real program.
// Without cgo, lsof is the supported way to ask.
func openFiles(pid int) []string {
	group, err := syscall.Getpgid(pid)
	if pid <= 0 || err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	lsof := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nPw", "-Fn", "-g", strconv.Itoa(group))
	// In any other locale it escapes the names that are not ASCII.
	lsof.Env = []string{"LC_ALL=en_US.UTF-8"}
	fields, _ := lsof.Output()
	var files []string
	for field := range strings.SplitSeq(string(fields), "\n") {
		if path, ok := strings.CutPrefix(field, "n"); ok {
			files = append(files, path)
		}
	}
	return files
}
