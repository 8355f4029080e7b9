package pty

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// keeper outlives this process to end what it started.
//
// When we die the system hangs up every terminal, but a program may ignore that
// or be stuck. So while any program runs, one small shell reads their process
// groups from a pipe. The pipe closes however we die; the shell then allows the
// usual grace and kills the groups on the last line that it read.
var keeper groupKeeper

const keeperScript = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
sleep "$1"
for group in $groups; do kill -s KILL -- "-$group"; done`

type groupKeeper struct {
	mu     sync.Mutex
	groups []int
	pipe   io.WriteCloser // nil while no shell runs
}

func (k *groupKeeper) add(group int) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.groups = append(k.groups, group)
	if k.pipe != nil && k.tell() == nil {
		return nil
	}
	if err := k.start(); err != nil {
		return fmt.Errorf("start the shell that cleans up after a crash: %w", err)
	}
	return k.tell()
}

func (k *groupKeeper) remove(group int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.groups = slices.DeleteFunc(k.groups, func(g int) bool { return g == group })
	if k.pipe == nil {
		return
	}
	if err := k.tell(); err != nil || len(k.groups) == 0 {
		k.pipe.Close()
		k.pipe = nil
	}
}

func (k *groupKeeper) tell() error {
	_, err := fmt.Fprintln(k.pipe, strings.Trim(fmt.Sprint(k.groups), "[]"))
	return err
}

func (k *groupKeeper) start() (err error) {
	cmd := exec.Command("/bin/sh", "-c", keeperScript, "pty-keeper", fmt.Sprint(grace.Seconds()))
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if k.pipe, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
