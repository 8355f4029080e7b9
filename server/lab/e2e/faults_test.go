package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
)

// halted matches a thread that is stopped, or that waits in vfork for a child that is.
var halted = regexp.MustCompile(`\) [TD] `)

// suspend stops a process group, as Ctrl-Z or a debugger would, until resume is called or the test ends.
func suspend(t lab.T, leader int) (resume func()) {
	t.Helper()
	needProc(t)
	lab.Must(t, syscall.Kill(-leader, syscall.SIGSTOP))
	resume = func() { _ = syscall.Kill(-leader, syscall.SIGCONT) }
	t.Cleanup(resume)
	lab.Eventually(t, "the process to stop", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", leader))
		for _, thread := range threads {
			if stat, err := os.ReadFile(thread); err == nil && !halted.Match(stat) {
				return false
			}
		}
		return true
	})
	return resume
}

// starve lets a process group run in short spells only, as on a machine that is overloaded.
func starve(t lab.T, leader int, spell time.Duration) {
	t.Helper()
	for range 12 {
		resume := suspend(t, leader)
		time.Sleep(250 * time.Millisecond)
		resume()
		time.Sleep(spell)
	}
}

// freeze suspends the window's server.
func freeze(w *lab.Window) (thaw func()) {
	w.T.Helper()
	return suspend(w.T, w.PID())
}

func needProc(t lab.T) {
	t.Helper()
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		lab.Unavailable(t, fmt.Errorf("processes cannot be inspected here: %w", err))
	}
}

// processesWith finds the live processes that have text in a file such as environ or cmdline.
func processesWith(t lab.T, file, text string) (pids []int) {
	t.Helper()
	needProc(t)
	paths, err := filepath.Glob("/proc/[0-9]*/" + file)
	lab.Must(t, err)
	for _, path := range paths {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text+"\x00")) {
			pid, _ := strconv.Atoi(strings.Split(path, "/")[2])
			pids = append(pids, pid)
		}
	}
	return pids
}

// leavesNoOrphan waits until nothing runs that was started in one of the window's panes.
func leavesNoOrphan(w *lab.Window) {
	w.T.Helper()
	lab.Eventually(w.T, "the killed server's agents to end", func() bool {
		return len(processesWith(w.T, "environ", protocol.EnvSocket+"="+w.Socket)) == 0
	})
}

// conversationsWith counts the agent's own transcripts that have all of the messages.
func conversationsWith(a *lab.Agent, messages ...protocol.Message) (count int) {
	_ = filepath.WalkDir(a.Home, func(path string, _ fs.DirEntry, _ error) error {
		// A history is that of the composer, across conversations.
		if filepath.Ext(path) != ".jsonl" || filepath.Base(path) == "history.jsonl" {
			return nil
		}
		content, _ := os.ReadFile(path)
		for _, m := range messages {
			if !bytes.Contains(content, []byte(lab.Header(m))) {
				return nil
			}
		}
		count++
		return nil
	})
	return count
}

// oneLine checks that a command was refused in one line with all of parts.
func oneLine(t lab.T, out lab.Outcome, parts ...string) {
	t.Helper()
	if out.Code != 1 || out.Stdout != "" || strings.Count(out.Stderr, "\n") != 1 {
		t.Fatalf("want a refusal of one line, got %+v", out)
	}
	lab.Contains(t, "the refusal", out.Stderr, parts...)
}
