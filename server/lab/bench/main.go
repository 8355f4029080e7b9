// Command bench measures the wilco binary and its baselines in turns, and prints a Markdown table.
//
// It must not fail on a missed target: a figure belongs to a machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"wilco/server/lab"
	"wilco/server/lab/sandbox"
)

type measure struct {
	name string
	take func(lab.T) []row
}

var measures = []measure{
	{"send", measureSend},
	{"evidence", measureEvidence},
	{"echo", measureEcho},
	{"flood", measureFlood},
	{"watched", measureWatchedFlood},
	{"unwatched", measureUnwatched},
	{"output", measureOutput},
	{"screen", measureScreen},
	{"idle", measureIdle},
	{"memory", measureMemory},
	{"takeup", measureTakeUp},
	{"stored", measureStored},
	{"search", measureSearch},
	{"history", measureHistory},
	{"erase", measureErase},
	{"backlog", measureBacklog},
	{"bystander", measureBystander},
	{"hook", measureHook},
	{"relay", measureRelay},
	{"fleet", measureFleet},
}

var (
	binary = flag.String("wilco", "", "measure this `binary` instead of building one")
	write  = flag.Bool("write", false, "put the table in "+page)
)

func main() {
	sandbox.Init()
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) error {
	if sandbox.Check() == nil {
		return sendInSandbox(ctx, names[0])
	}
	chosen, err := choose(names)
	switch {
	case err != nil:
		return err
	case runtime.GOOS != "linux":
		return errors.New("the measures need Linux, for /proc and for the real agents' sandbox")
	case *write && len(names) > 0:
		return errors.New("--write replaces the whole table, so it takes no names")
	}
	if *binary != "" {
		if lab.Binary, err = filepath.Abs(*binary); err != nil {
			return err
		}
	}
	return lab.WithBinary(func() error { return take(ctx, chosen) })
}

func take(ctx context.Context, chosen []measure) error {
	var rows []row
	var failures error
	for _, m := range chosen {
		began := time.Now()
		taken, err := attempt(ctx, m.take)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", m.name, err))
		}
		rows = append(rows, taken...)
		fmt.Fprintf(os.Stderr, "%-9s %3.0f s\n", m.name, time.Since(began).Seconds())
	}
	text := table(rows)
	fmt.Print("\n", text)
	if failures == nil && *write {
		return publish(text)
	}
	return failures
}

func choose(names []string) (chosen []measure, err error) {
	if len(names) == 0 {
		return measures, nil
	}
	var known []string
	for _, m := range measures {
		known = append(known, m.name)
	}
	for _, name := range names {
		at := slices.Index(known, strings.ToLower(strings.TrimSpace(name)))
		if at < 0 {
			return nil, fmt.Errorf("there is no measure %q; choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, measures[at])
	}
	return chosen, nil
}
