package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// patience bounds one measure.
const patience = 3 * time.Minute

// A rig is one measure's scratch folder, and all that the measure has started.
type rig struct {
	ctx      context.Context
	dir      string
	cleanups []func()
}

// A failure ends a measure from any depth.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// attempt takes a measure, and leaves nothing of it behind.
func attempt(ctx context.Context, take func(*rig) []row) (rows []row, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r := &rig{ctx: ctx}
	defer func() {
		for _, cleanup := range slices.Backward(r.cleanups) {
			cleanup()
		}
		if cause := recover(); cause != nil {
			failed, ours := cause.(failure)
			if !ours {
				panic(cause)
			}
			err = failed.error
		}
	}()
	r.dir = must(os.MkdirTemp("", "bench"))
	r.cleanup(func() { _ = os.RemoveAll(r.dir) })
	return take(r), nil
}

func (r *rig) cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *rig) folder() string { return must(filepath.EvalSymlinks(must(os.MkdirTemp(r.dir, "")))) }

func (r *rig) file(name, content string) string {
	path := filepath.Join(r.dir, name)
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// env has nothing of the person's own.
func (r *rig) env() []string {
	return []string{"HOME=" + r.dir, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/sh"}
}

func (r *rig) command(env []string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, argv[0], argv[1:]...)
	cmd.Env = env
	return cmd
}

// output runs a command that has to succeed.
func output(cmd *exec.Cmd) string {
	out, err := cmd.CombinedOutput()
	if err != nil {
		check(fmt.Errorf("%.200s: %w\n%s", cmd, err, out))
	}
	return string(out)
}

func (r *rig) rest(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.ctx.Done():
		check(r.ctx.Err())
	}
}

// until is for setting up, and too coarse for timing.
func (r *rig) until(holds func() bool) {
	for !holds() {
		r.rest(20 * time.Millisecond)
	}
}
