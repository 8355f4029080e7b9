package client

import (
	"context"
	"errors"
	"os"
	"time"

	"wilco/protocol"
)

// absentPause is the interval at which a server that was stopped is looked for.
const absentPause = 200 * time.Millisecond

// Await makes a request that waits, and makes it again of each server that follows. Params is given
// what is left of the timeout, in milliseconds. A timeout of zero is none.
func Await[P, R any](ctx context.Context, c *Client, method protocol.Method[P, R], timeout time.Duration, params func(timeoutMS int64) P) (R, error) {
	return await(ctx, c, c.Rejoin, method, timeout, params)
}

// AwaitMessage is [Await] for a message's milestone, but gives [ErrNoServer] once the server has been stopped, which ends every turn.
func AwaitMessage(ctx context.Context, c *Client, id string, until protocol.Milestone, timeout time.Duration) (protocol.WaitResult, error) {
	return await(ctx, c, c.Recover, protocol.MessageWait, timeout, func(left int64) protocol.WaitParams {
		return protocol.WaitParams{ID: id, Until: until, TimeoutMS: left}
	})
}

func await[P, R any](ctx context.Context, c *Client, next func(context.Context) error, method protocol.Method[P, R], timeout time.Duration, params func(int64) P) (R, error) {
	// The server keeps the time, so that the answer is fresh. The grace is for one that has frozen.
	const grace = 5 * time.Second
	deadline, calling, absent := time.Now().Add(timeout), ctx, ctx
	if timeout > 0 {
		var cancelCall, cancelAbsent context.CancelFunc
		calling, cancelCall = context.WithDeadline(ctx, deadline.Add(grace))
		absent, cancelAbsent = context.WithDeadline(ctx, deadline)
		defer cancelCall()
		defer cancelAbsent()
	}
	for {
		var left int64
		if timeout > 0 {
			left = max(1, time.Until(deadline).Round(time.Millisecond).Milliseconds())
		}
		result, err := callOn(calling, c.link.Load(), method, params(left))
		if !Gone(err) {
			return result, err
		}
		if err := next(absent); err != nil {
			return result, err
		}
	}
}

// Gone reports the error of a call whose server has gone, or is about to.
func Gone(err error) bool {
	return errors.Is(err, ErrDisconnected) || protocol.Refused(err, protocol.CodeRestarting)
}

// Recover moves to the next server, and starts one in place of a server that has crashed
// and left its socket. For one that was stopped, it gives [ErrNoServer].
func (c *Client) Recover(ctx context.Context) error {
	c.Close()
	options := c.options
	_, missing := os.Stat(c.link.Load().socket)
	options.Start = missing == nil
	next, err := reach(ctx, options)
	if err == nil {
		c.link.Store(next)
	}
	return err
}

// Rejoin is [Client.Recover], but waits for the person to start a server that they stopped.
func (c *Client) Rejoin(ctx context.Context) error {
	for {
		if err := c.Recover(ctx); !errors.Is(err, ErrNoServer) {
			return err
		}
		if !sleep(ctx, absentPause) {
			return ctx.Err()
		}
	}
}
