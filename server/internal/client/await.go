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
			left = max(1, time.Until(deadline).Milliseconds())
		}
		result, err := callOn(calling, c.link.Load(), method, params(left))
		if !Gone(err) {
			return result, err
		}
		if err := c.Rejoin(absent); err != nil {
			return result, err
		}
	}
}

// Gone reports the error of a call whose server has gone, or is about to.
func Gone(err error) bool {
	return errors.Is(err, ErrDisconnected) || protocol.Refused(err, protocol.CodeRestarting)
}

// Rejoin moves to the next server. It starts one in place of a server that has
// crashed and left its socket, and waits for the person to start one that they stopped.
func (c *Client) Rejoin(ctx context.Context) error {
	c.Close()
	options, socket := c.options, c.link.Load().socket
	for {
		_, missing := os.Stat(socket)
		options.Start = missing == nil
		next, err := reach(ctx, options)
		if err == nil {
			c.link.Store(next)
		}
		if !errors.Is(err, ErrNoServer) {
			return err
		}
		if !sleep(ctx, absentPause) {
			return ctx.Err()
		}
	}
}
