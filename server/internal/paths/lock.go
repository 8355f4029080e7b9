package paths

import (
	"context"

	"github.com/gofrs/flock"
)

// Lock takes the lock on a file, waiting for it until ctx ends, and returns the
// function that releases it. So does the system, if the process dies.
func Lock(ctx context.Context, path string) (func(), error) {
	lock := flock.New(path)
	unlock := func() { _ = lock.Close() }
	switch taken, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case taken:
		return unlock, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}

	// flock(2) cannot be interrupted, so a wait that was given up runs to its end and lets go.
	result := make(chan error)
	go func() {
		select {
		case result <- lock.Lock():
		case <-ctx.Done():
			unlock()
		}
	}()
	select {
	case err := <-result:
		return unlock, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
