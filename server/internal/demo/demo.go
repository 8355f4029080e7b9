// Package demo is a pretend coding agent: a real terminal program with a
// composer, timed turns, a queue and a transcript, but no model and no key.
// Its flags give it the faults that real agents have shown.
//
// It must not know Wilco, which reads it as it reads any other agent.
package demo

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"
)

type options struct {
	conversation string
	transcript   string
	turn         time.Duration
	load         time.Duration
	swallow      int
	lose         int
	pasteLimit   int
	animate      bool
	terse        bool
}

func (o *options) flags() *flag.FlagSet {
	f := flag.NewFlagSet("demo-agent", flag.ContinueOnError)
	f.StringVar(&o.conversation, "conversation", "", "start or resume the conversation of this `id`")
	f.StringVar(&o.transcript, "transcript", "", "keep the transcript in this `file`, instead of the usual place")
	f.DurationVar(&o.turn, "turn", 4*time.Second, "how long a turn takes")
	f.DurationVar(&o.load, "load", 0, "how long starting takes")
	f.IntVar(&o.swallow, "swallow-enters", 0, "ignore the first `n` Enters")
	f.IntVar(&o.lose, "lose-prompts", 0, "drop the first `n` prompts without a trace")
	f.IntVar(&o.pasteLimit, "paste-limit", 0, "take only the first `n` characters of a paste")
	f.BoolVar(&o.animate, "animate", false, "never let the screen rest")
	f.BoolVar(&o.terse, "terse", false, "show no prompts once they are submitted")
	f.SetOutput(io.Discard)
	return f
}

// Run is the agent, on this process's terminal. It returns when the person quits or ctx ends.
func Run(ctx context.Context, args []string) error {
	var o options
	flags := o.flags()
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(os.Stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return fmt.Errorf("%w; --help lists the demo agent's flags", err)
	case flags.NArg() > 0:
		return fmt.Errorf("the demo agent takes only flags, not %q; --help lists them", flags.Arg(0))
	}

	terminal := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(terminal)
	if err != nil {
		return errors.New("the demo agent needs a terminal; start it with `wilco run demo`")
	}
	defer func() { _ = term.Restore(terminal, cooked) }()

	transcript, past, err := openTranscript(o)
	if err != nil {
		return err
	}
	defer transcript.Close()

	fmt.Print(enterScreen)
	defer fmt.Print(leaveScreen)
	return loop(ctx, newAgent(o, past, time.Now()), terminal, transcript)
}

func loop(ctx context.Context, a *agent, terminal int, transcript io.Writer) error {
	keys := make(chan []key)
	go readKeys(ctx, os.Stdin, keys)
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	var shown frame
	for !a.quit {
		now := time.Now()
		a.advance(now)
		if err := write(transcript, a.takeRecords(), now); err != nil {
			return err
		}
		cols, rows, err := term.GetSize(terminal)
		if err != nil {
			return err
		}
		next := a.draw(cols, rows, now)
		fmt.Print(next.over(shown))
		shown = next

		var wake <-chan time.Time
		if wait, ok := a.nextChange(now); ok {
			wake = time.After(wait)
		}
		select {
		case pressed, open := <-keys:
			if !open {
				return nil
			}
			for _, k := range pressed {
				a.press(k, time.Now())
			}
		case <-resized:
			shown = frame{}
		case <-wake:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}
