package client

import (
	"context"
	"fmt"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
	"wilco/pty"
)

// A call that has waited for askAfter has the server pinged, again and again. One
// that leaves a ping unanswered for so many seconds hangs: soon if it is suspended, else late.
const (
	askAfter           = 2 * time.Second
	suspendedSeconds   = 3
	unansweringSeconds = 15
)

// Hang is the error for a server that does not answer.
type Hang struct {
	PID       int
	Suspended bool
	// Pending reports a request that it may yet carry out.
	Pending bool
}

func (h *Hang) Error() string {
	text := fmt.Sprintf("the server (process %d) did not answer in %d s; `wilco server restart` replaces it", h.PID, unansweringSeconds)
	if h.Suspended {
		text = fmt.Sprintf("the server (process %d) is suspended and did not answer; `kill -CONT %[1]d` continues it, and `wilco server restart` replaces it", h.PID)
	}
	if h.Pending {
		text += "; check what took effect before you try again"
	}
	return text
}

// Unwrap gives it a code, for programs.
func (h *Hang) Unwrap() error {
	return &protocol.Error{Code: protocol.CodeNoAnswer, Message: h.Error()}
}

// watch tells hung if the server hangs before ctx ends. It counts seconds one by one, so that a pause of this process is not the server's.
func (l *link) watch(ctx context.Context, hung chan<- *Hang) {
	for pause := time.Duration(0); sleep(ctx, pause); pause = askAfter {
		answered, cancel := context.WithCancel(ctx)
		go func() {
			defer cancel()
			_ = l.conn.Call(answered, protocol.Ping.Name, protocol.Empty{}, nil, jsonrpc2.PickID(jsonrpc2.ID{Num: l.lastID.Add(1)})) // A refusal is an answer too.
		}()
		for seconds := 1; sleep(answered, time.Second); seconds++ {
			if suspended := pty.Stopped(l.pid); seconds >= unansweringSeconds || suspended && seconds >= suspendedSeconds {
				hung <- &Hang{PID: l.pid, Suspended: suspended}
				return
			}
		}
	}
}

// sleep reports whether ctx has outlasted it.
func sleep(ctx context.Context, span time.Duration) bool {
	select {
	case <-time.After(span):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
