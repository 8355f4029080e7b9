package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"wilco/server/lab"
)

// patience bounds one measure.
const patience = 20 * time.Minute

// attempt takes a measure, and leaves nothing of it behind.
func attempt(ctx context.Context, take func(lab.T) []row) (rows []row, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = lab.Attempt(ctx, func(t lab.T) { rows = take(t) })
	return rows, err
}

func check(err error) {
	if err != nil {
		panic(lab.Failure{Err: err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// scratch is the path of a file that goes with the measure.
func scratch(t lab.T) string {
	dir := must(os.MkdirTemp("", "bench"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "file")
}

func file(t lab.T, content string) string {
	path := scratch(t)
	lab.WriteFile(t, path, content)
	return path
}

func rest(t lab.T, d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.Context().Done():
		check(t.Context().Err())
	}
}
