package lab

import (
	"context"
	"errors"
	"fmt"
)

// T is what the rig needs of a test. Outside `go test`, a [Trial] provides it.
type T interface {
	Context() context.Context
	Cleanup(func())
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
	Skipf(format string, args ...any)
	Failed() bool
	Logf(format string, args ...any)
	Helper()
}

// A Trial is a T whose failures come back as errors. It belongs to one goroutine.
type Trial struct {
	ctx      context.Context
	cleanups []func()
	failed   bool
}

// NewTrial begins a trial, which has to be closed.
func NewTrial(ctx context.Context) *Trial { return &Trial{ctx: ctx} }

// Attempt runs work in a trial of its own, and leaves nothing of it behind.
func Attempt(ctx context.Context, work func(T)) (err error) {
	t := NewTrial(ctx)
	defer func() { err = errors.Join(err, t.Close()) }()
	return t.Try(func() { work(t) })
}

// A Failure is the panic that ends a step from any depth.
type Failure struct{ Err error }

// Try runs a step, up to its first failure.
func (t *Trial) Try(step func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failed, ours := cause.(Failure)
			if !ours {
				panic(cause)
			}
			err = failed.Err
		}
	}()
	step()
	return nil
}

// Close runs the cleanups, latest first.
func (t *Trial) Close() (err error) {
	for n := len(t.cleanups); n > 0; n = len(t.cleanups) {
		last := t.cleanups[n-1]
		t.cleanups = t.cleanups[:n-1]
		err = errors.Join(err, t.Try(last))
	}
	return err
}

// Context implements [T].
func (t *Trial) Context() context.Context { return t.ctx }

// Cleanup implements [T].
func (t *Trial) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

// Fatalf ends the step that is being tried.
func (t *Trial) Fatalf(format string, args ...any) {
	t.failed = true
	panic(Failure{fmt.Errorf(format, args...)})
}

// Errorf is Fatalf, since a step has one result.
func (t *Trial) Errorf(format string, args ...any) { t.Fatalf(format, args...) }

// Skipf is Fatalf: a command does not skip what it was asked for.
func (t *Trial) Skipf(format string, args ...any) { t.Fatalf(format, args...) }

// Failed implements [T].
func (t *Trial) Failed() bool { return t.failed }

// Logf drops the text.
func (*Trial) Logf(string, ...any) {}

// Helper implements [T].
func (*Trial) Helper() {}
