package relay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"wilco/server/internal/paths"
	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
)

// loadTime is how long the embedded server has to take a change.
const loadTime = 10 * time.Second

// Serve runs the embedded NATS server until ctx ends, and has it read each change to its configuration.
// Ready is told where it listens, and warn of what its owner should know.
func (f Folder) Serve(ctx context.Context, ready, warn func(string)) error {
	if _, err := f.load(); err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, time.Second) // Adding a machine tries the lock.
	defer cancel()
	unlock, err := paths.Lock(brief, f.file(serveLock))
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the relay in %s is being served already", f)
	} else if err != nil {
		return err
	}
	defer unlock()

	changed, stopWatching := f.watch(func(name string) bool { return filepath.Ext(name) == ".conf" })
	defer stopWatching()
	var running *server.Server
	if err := f.loading(func() (err error) { running, err = f.start(warn); return err }); err != nil {
		return err
	}
	defer running.Shutdown()
	ready(running.Addr().String())
	for {
		select {
		case <-changed:
			if err := f.loading(running.Reload); err != nil {
				warn(fmt.Sprintf("The configuration was not reloaded: %v", err))
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (f Folder) start(warn func(string)) (*server.Server, error) {
	options, err := server.ProcessConfigFile(f.Config())
	if err != nil {
		return nil, fmt.Errorf("the relay's configuration is wrong: %w", err)
	}
	options.NoSigs, options.NoLog = true, true
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("the relay's configuration is wrong: %w", err)
	}
	log := &logger{warn: warn, fatal: make(chan error, 1)}
	s.SetLogger(log, false, false)
	if s.Start(); len(log.fatal) > 0 || s.Addr() == nil { // It is listening, or has failed to, when Start returns.
		s.Shutdown()
		log.Fatalf("it does not listen")
		return nil, fmt.Errorf("the relay cannot start: %w", <-log.fatal)
	}
	return s, nil
}

// loading records how a reading of the configuration went, for a command that waits for it. The server reads no older rights than we do.
func (f Folder) loading(read func() error) error {
	users, _ := os.ReadFile(f.file(usersFile)) // If it is missing, read says so.
	err := read()
	outcome := paths.Digest(string(users))
	if err != nil {
		outcome += err.Error()
	}
	_ = paths.WritePrivate(f.file(loadedFile), []byte(outcome)) // Without it, that command runs out of time and says so.
	return err
}

// awaitLoaded waits until the embedded server has these rights in force, and reports whether one is running.
func (f Folder) awaitLoaded(ctx context.Context, users []byte) (running bool, _ error) {
	atOnce, cancel := context.WithCancel(ctx)
	cancel()
	if unlock, err := paths.Lock(atOnce, f.file(serveLock)); err == nil {
		unlock()
		return false, nil
	}
	changed, stopWatching := f.watch(func(name string) bool { return name == loadedFile })
	defer stopWatching()
	for late := time.After(loadTime); ; {
		outcome, _ := os.ReadFile(f.file(loadedFile))
		if fault, read := strings.CutPrefix(string(outcome), paths.Digest(string(users))); read && fault == "" {
			return true, nil
		} else if read {
			return false, fmt.Errorf("the change is saved, but the running relay has not taken it: %s", fault)
		}
		select {
		case <-changed:
		case <-late:
			return false, errors.New("the change is saved, but the running relay has not taken it; start `wilco relay serve` again")
		}
	}
}

func (f Folder) watch(matters func(name string) bool) (_ <-chan struct{}, stop func()) {
	changed, watcher := make(chan struct{}, 1), watch.New()
	watcher.Subscribe(func(path string) {
		if path == watch.Anything || matters(filepath.Base(path)) {
			wake.Signal(changed)
		}
	}).Set(string(f))
	return changed, watcher.Close
}

// logger keeps the server from ending the process, and passes on only its warnings and errors.
type logger struct {
	warn  func(string)
	fatal chan error
}

func (l *logger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

func (l *logger) Errorf(format string, args ...any) { l.warn(fmt.Sprintf(format, args...)) }
func (l *logger) Warnf(format string, args ...any)  { l.warn(fmt.Sprintf(format, args...)) }
func (*logger) Noticef(string, ...any)              {}
func (*logger) Debugf(string, ...any)               {}
func (*logger) Tracef(string, ...any)               {}
