package pty

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const (
	patience = 30 * time.Second
	testPath = "PATH=/usr/bin:/bin"
	// stubborn ignores a hang-up, as does its child, whose number it prints.
	stubborn = `trap '' HUP; sleep 300 & echo $!; wait`
)

func shell(script string) Command {
	return Command{Argv: []string{"sh", "-c", script}, Env: []string{testPath}, Cols: 80, Rows: 24}
}

func start(t *testing.T, c Command) (*Terminal, *bufio.Reader) {
	t.Helper()
	term, err := Start(c)
	if err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(patience, term.Close)
	t.Cleanup(func() {
		watchdog.Stop()
		term.Close()
		term.Hangup()
	})
	return term, bufio.NewReader(term)
}

func line(t *testing.T, r *bufio.Reader) string {
	t.Helper()
	text, err := r.ReadString('\n')
	if err != nil {
		t.Fatalf("read %q, then: %v", text, err)
	}
	return strings.TrimSpace(text)
}

func number(t *testing.T, r *bufio.Reader) int {
	t.Helper()
	n, err := strconv.Atoi(line(t, r))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func running(pid int) bool {
	s, _ := statOf(pid)
	return s.running
}

func awaitEnd(t *testing.T, pids ...int) {
	t.Helper()
	eventually(t, fmt.Sprint(pids, " have ended"), func() bool { return !slices.ContainsFunc(pids, running) })
}

func TestProgramGetsOnlyItsOwnSurroundings(t *testing.T) {
	t.Setenv("OURS", "leaked")
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	c := shell(`echo "$OURS|$THEIRS|$(pwd)|$(stty size)"; read x; stty size`)
	c.Env, c.Dir = append(c.Env, "THEIRS=é"), dir
	term, out := start(t, c)
	if got, want := line(t, out), "|é|"+dir+"|24 80"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := term.Resize(132, 43); err != nil {
		t.Fatal(err)
	}
	term.TryWrite([]byte("\r"))
	if got := line(t, out) + line(t, out); got != "43 132" {
		t.Errorf("after a resize the size is %q", got)
	}
}

func TestLookup(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"tool": 0o700, "text": 0o600} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		name, path string
		want       error
	}{
		{"tool", "/nowhere:" + dir, nil},
		{"./tool", "", nil},
		{"sh", dir, exec.ErrNotFound},
		{"tool", ".:", exec.ErrNotFound},
		{"text", dir, exec.ErrNotFound},
		{"./missing", dir, exec.ErrNotFound},
		{"./text", dir, os.ErrPermission},
	} {
		path, err := Command{Argv: []string{c.name}, Env: []string{testPath, "PATH=" + c.path}, Dir: dir}.program()
		if !errors.Is(err, c.want) || err == nil && path != filepath.Join(dir, "tool") {
			t.Errorf("%s in %q: got %q, %v; want %v", c.name, c.path, path, err, c.want)
		}
	}

	c := shell("true")
	c.Dir = filepath.Join(dir, "gone")
	if _, err := Start(c); err == nil || !strings.Contains(err.Error(), "no folder "+c.Dir) {
		t.Errorf("in a missing folder: %v", err)
	}
}

func TestExitCode(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit 7": 7, "kill -9 $$": 137} {
		if term, _ := start(t, shell(script)); term.Wait() != want {
			t.Errorf("%s: got %d, want %d", script, term.Wait(), want)
		}
	}
}

func TestOutputIsDrainedAfterExit(t *testing.T) {
	for range 20 {
		_, out := start(t, shell("seq 5000"))
		if all, _ := io.ReadAll(out); strings.Count(string(all), "\n") != 5000 {
			t.Fatalf("got %d of 5000 lines", strings.Count(string(all), "\n"))
		}
	}
}

func TestAChildLeftBehindDoesNotDelayTheEnd(t *testing.T) {
	for _, child := range []string{"sleep 300", "yes"} {
		term, out := start(t, shell(`trap '' HUP; `+child+` & exit 3`))
		_, _ = io.Copy(io.Discard, out)
		if err := term.Resize(80, 24); err != nil {
			t.Errorf("%s: reading went on until the terminal was closed", child)
		}
		signalGroups(unix.SIGKILL, term.Process().PID)
	}
}

func TestBackspaceErasesAWholeCharacter(t *testing.T) {
	term, out := start(t, shell(`stty -echo; echo ready; read x; echo "[$x]"`))
	line(t, out)
	term.TryWrite([]byte("aé\x7f\r"))
	if got := line(t, out); got != "[a]" {
		t.Errorf("got %q", got)
	}
}

func TestForegroundFollowsJobs(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	term, out := start(t, Command{Argv: []string{"sh", "-i"}, Env: []string{testPath}})
	go func() { _, _ = io.Copy(io.Discard, out) }()
	var front Process
	inFront := func(argv ...string) func() bool {
		return func() bool {
			front, _ = Foreground(term.Process().PID)
			return slices.Equal(front.Argv, argv) && front.Env != nil
		}
	}

	fmt.Fprintf(term, "cd '%s'; MARK='a b' sleep 300\r", dir)
	eventually(t, "the job is in front", inFront("sleep", "300"))
	if front.PID == term.Process().PID || front.Dir != dir || !slices.Contains(front.Env, "MARK=a b") {
		t.Errorf("the job is %+v", front)
	}

	fmt.Fprint(term, "\x03")
	eventually(t, "the shell is in front", inFront("sh", "-i"))
	if want := term.Process(); front.PID != want.PID || front.Started != want.Started {
		t.Errorf("the shell is %+v, but started as %+v", front, want)
	}

	term.Hangup()
	if front, err := Foreground(term.Process().PID); err == nil {
		t.Errorf("after the end, %+v is in front", front)
	}
}

func TestHangup(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		code   int
	}{
		"lets a program finish":   {`trap 'exit 5' HUP; sleep 300 & echo $!; wait`, 5},
		"kills one that ignores":  {stubborn, 137},
		"kills a child that does": {`sh -c 'trap "" HUP; echo $$; exec sleep 300' & wait`, 129},
	} {
		t.Run(name, func(t *testing.T) {
			term, out := start(t, shell(c.script))
			child := number(t, out)
			term.Hangup()
			if code := term.Wait(); code != c.code {
				t.Errorf("exit code %d, want %d", code, c.code)
			}
			awaitEnd(t, child)
		})
	}
}

func TestHangupLetsAProgramBehindAWrapperFinish(t *testing.T) {
	t.Parallel()
	c := shell(`sh -c 'trap "sleep 0.2; : >finished; exit" HUP; echo $$; while :; do sleep 0.05; done'; exit $?`)
	c.Dir = t.TempDir()
	term, out := start(t, c)
	number(t, out)
	term.Hangup()
	if _, err := os.Stat(filepath.Join(c.Dir, "finished")); err != nil {
		t.Error("it was killed as soon as its wrapper had gone")
	}
}

func TestAFamilyEndsButForThoseThatAreSpared(t *testing.T) {
	t.Parallel()
	// With job control each child is in a group of its own. The subshell's is left with no parent.
	term, out := start(t, shell(`set -m; trap '' HUP TERM; sleep 300 & echo $!; (sleep 301 & echo $!)
		sh -c 'sleep 302 & echo $!; wait' spared & wait`))
	job, orphan, kept, p := number(t, out), number(t, out), number(t, out), term.Process()
	End(Family(p.PID, p.PID, func(p Process) bool { return slices.Contains(p.Argv, "spared") }))
	if slices.ContainsFunc([]int{p.PID, job, orphan}, running) || !running(kept) {
		t.Errorf("running: the program %v, its job %v, the orphan %v, the spared one's child %v", running(p.PID), running(job), running(orphan), running(kept))
	}
	_ = unix.Kill(kept, unix.SIGKILL)
}

func TestAProcessThatOnlySharesANumberIsLeftAlone(t *testing.T) {
	term, out := start(t, shell(`read x; echo alive`))
	earlier := term.Process()
	earlier.Started--
	Kill([]Process{earlier})
	fmt.Fprint(term, "\r")
	if got := line(t, out) + line(t, out); got != "alive" {
		t.Fatalf("it said %q", got)
	}
}
