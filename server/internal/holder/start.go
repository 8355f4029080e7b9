package holder

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"wilco/pty"
	"wilco/server/internal/wire"
)

// startTimeout bounds the start of a holder and of its program.
const startTimeout = 15 * time.Second

// Start has a new holder, run from the given wilco, start a program. It returns the holder's first report
// apart from the later ones. If there is no such program, the error wraps [exec.ErrNotFound].
func Start(wilco string, at Address, spec Spec, crashLog string) (_ *Conn, first Report, _ error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, first, err
	}
	conn, err := inherit(ours)
	if err != nil {
		theirs.Close()
		return nil, first, err
	}
	cmd := exec.Command(wilco, Verb, at.Server, at.Run)
	cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = "/", []*os.File{theirs}, &syscall.SysProcAttr{Setsid: true}
	if log, err := os.OpenFile(crashLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	err = cmd.Start()
	if theirs.Close(); err != nil {
		conn.Close()
		return nil, first, fmt.Errorf("start its holder: %w", err)
	}

	var reply answer
	in := bufio.NewReader(conn)
	_ = conn.SetDeadline(time.Now().Add(startTimeout))
	if err = wire.WriteFrame(conn, spec); err == nil {
		reply, err = readAnswer(in)
	}
	if err == nil {
		err = wire.ReadFrame(in, maxReport, &first)
	}
	if err != nil {
		conn.Close()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = os.Remove(at.Socket())
		if reply.NotFound {
			err = exec.ErrNotFound
		}
		return nil, first, err
	}
	_ = conn.SetDeadline(time.Time{})
	process, _ := pty.Describe(cmd.Process.Pid) // fails only for a holder whose program has ended already
	c := newConn(at, pty.Process{PID: process.PID, Started: process.Started}, spec.Folder)
	c.program = pty.Process{PID: first.Run.PID, Started: first.Run.Started}
	c.exited = first.Exit != nil
	first.stamp(time.Now())
	go func() {
		c.talk(conn, in)
		c.hungUp()
		_ = cmd.Wait() // Its program's end says more.
	}()
	return c, first, nil
}

func socketPair() (ours, theirs *os.File, _ error) {
	// No other child may be started between these calls, and inherit an end.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("make a socket for its holder: %w", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "holder"), os.NewFile(uintptr(fds[1]), "server"), nil
}
