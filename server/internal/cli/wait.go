package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/config"
)

// waitFlags are --wait and --timeout.
type waitFlags struct {
	until   protocol.Milestone
	timeout time.Duration
	// readsInput says that the verb has a file or standard input to wait for too.
	readsInput bool
}

// duration is a flag's value. A bare number means seconds, as it does to sleep and timeout.
type duration time.Duration

func (d *duration) String() string { return time.Duration(*d).String() }
func (*duration) Type() string     { return "duration" }

func (d *duration) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := config.ParseDuration(text)
	if err != nil || value < 0 {
		return errors.New("write it like 90s, 10m, 1h or 30d")
	}
	*d = duration(value)
	return nil
}

func (w *waitFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(&w.until), "wait", "", "wait for a `milestone`: started, or ended, which also gives the reply")
	w.timeout = time.Minute
	cmd.Flags().Var((*duration)(&w.timeout), "timeout", "how long --wait lasts, such as 90s or 10m; 0 for no limit")
	must(cmd.RegisterFlagCompletionFunc("wait", oneOf(protocol.UntilStarted, protocol.UntilEnded)))
}

// check runs before anything is sent, so that a mistyped wait leaves no message behind.
func (w *waitFlags) check(cmd *cobra.Command, _ []string) error {
	w.until = protocol.Milestone(strings.ToLower(strings.TrimSpace(string(w.until))))
	switch {
	case cmd.Flags().Changed("wait") && w.until != protocol.UntilStarted && w.until != protocol.UntilEnded:
		return usagef(cmd, "--wait takes started or ended, not %q", w.until)
	case cmd.Flags().Changed("timeout") && w.until == "" && !w.readsInput:
		return usagef(cmd, "--timeout needs --wait")
	}
	return nil
}

func (a *app) showAfterWait(ctx context.Context, conn *client.Client, message protocol.Message, wait waitFlags, text func(*printer, protocol.Message)) error {
	messages := []protocol.Message{message}
	code := a.await(ctx, conn, messages, wait)
	if err := show(a, messages[0], text); err != nil {
		return err
	}
	return code
}

// await waits as the flags ask, brings the messages up to date, and says how to exit.
// The messages were accepted, so a wait that breaks is never reported as a failure:
// a script would take that as a reason to resend.
func (a *app) await(ctx context.Context, conn *client.Client, messages []protocol.Message, wait waitFlags) exitCode {
	if wait.until == "" {
		if slices.ContainsFunc(messages, func(m protocol.Message) bool { return m.Status == protocol.StatusFailed }) {
			return exitRefused
		}
		return exitOK
	}
	ctx, stop := untilSignalled(ctx)
	defer stop()
	hide := a.showProgress(ctx, messages, wait.until)
	code, unmet, cause := exitOK, []string(nil), "The wait ran out"
	began := time.Now()
	for i, message := range messages {
		result, err := wait.on(ctx, conn, message.ID, began)
		switch {
		case err == nil:
			messages[i] = result.Message
			messages[i].Duplicate = message.Duplicate
		case ctx.Err() != nil:
			cause = "The wait was interrupted"
		case errors.Is(err, context.DeadlineExceeded):
			cause = "The server did not answer in time"
		case errors.Is(err, client.ErrNoServer):
			cause = "The server stopped during the wait"
		default:
			cause = fmt.Sprintf("The wait broke off (%v)", err)
		}
		switch {
		case err != nil || result.TimedOut:
			unmet = append(unmet, message.ID)
		case !result.Reached:
			code = exitRefused
		case code == exitOK && wait.until == protocol.UntilEnded && result.Message.Turn != nil && result.Message.Turn.Outcome != protocol.OutcomeEnded:
			code = exitTurnWentWrong
		}
	}
	hide()
	if len(unmet) == 0 {
		return code
	}
	a.err.linef("%s, which is no reason to resend. To wait on: `wilco status %s --wait %s`.", cause, unmet[0], wait.until)
	return exitStillWaiting
}

// on waits for one message, for what is left of the timeout.
func (w waitFlags) on(ctx context.Context, conn *client.Client, id string, began time.Time) (protocol.WaitResult, error) {
	left := w.timeout
	if left > 0 {
		left = max(time.Millisecond, left-time.Since(began))
	}
	return client.AwaitMessage(ctx, conn, id, w.until, left)
}

// showProgress keeps a terminal's last line up to date with the messages, until hide is called.
func (a *app) showProgress(ctx context.Context, messages []protocol.Message, until protocol.Milestone) (hide func()) {
	if a.err.columns == 0 {
		return func() {}
	}
	watched := map[string]bool{}
	draw := func(m protocol.Message) {
		if watched[m.ID] {
			a.err.overwrite(fmt.Sprintf("Waiting until %s: %s %s. %s", until, m.ID, badge(m).text, m.Summary))
		}
	}
	for _, message := range messages {
		watched[message.ID] = true
		draw(message)
	}
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	// The wait itself reports a lost server, so an error here only stills the line.
	following.Go(func() {
		_ = a.follow(ctx, selection{}, screenful, func(m protocol.Message) error { draw(m); return nil })
	})
	return func() {
		cancel()
		following.Wait()
		a.err.overwrite("")
	}
}
