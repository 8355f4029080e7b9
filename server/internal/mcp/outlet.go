package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/internal/stdio"
)

// An outlet is the agent's end of the session. It finds out whether a result reached
// the agent, which the SDK does not tell a tool.
type outlet struct {
	file *os.File
	// following counts the results whose fate is still to be reported.
	following sync.WaitGroup

	mu sync.Mutex
	// writes has the write of each result that is followed, by the id of a message in it.
	writes map[string]*write
}

type write struct {
	// request is the id of the request that was answered.
	request   string
	bytes     int
	err       error
	cancelled bool
}

// crossing is how long a cancellation gets to arrive, if the agent sent it before it read our answer.
const crossing = 10 * time.Millisecond

// Write implements [io.Writer]. The SDK writes one response at a time.
func (o *outlet) Write(response []byte) (int, error) {
	var followed *write
	o.mu.Lock()
	for id, w := range o.writes {
		if bytes.Contains(response, []byte(id)) && bytes.Contains(response, []byte(actNow)) {
			followed, w.request = w, gjson.GetBytes(response, "id").String()
		}
	}
	o.mu.Unlock()
	n, err := o.file.Write(response)
	if followed != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		followed.bytes, followed.err = n, err
	}
	return n, err
}

// noteCancellations is middleware. It sees those that the SDK ignores, because it has answered already.
func (o *outlet) noteCancellations(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if params, ok := request.GetParams().(*sdk.CancelledParams); ok && params != nil {
			id, _ := json.Marshal(params.RequestID)
			o.mu.Lock()
			for _, w := range o.writes {
				w.cancelled = w.cancelled || w.request == gjson.ParseBytes(id).String()
			}
			o.mu.Unlock()
		}
		return next(ctx, method, request)
	}
}

// Close implements [io.Closer]. The file stays open, for the results that are still followed.
func (*outlet) Close() error { return nil }

// follow reports the fate of the result that hands over a message, once its request is over.
func (o *outlet) follow(request context.Context, id string, report func(protocol.Taking)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	w := &write{}
	o.writes[id] = w
	o.following.Go(func() {
		<-request.Done()
		outcome := protocol.TakingUnsure
		// The SDK ends a request with no cause after it has answered. With one, the answer may yet go out, and be ignored.
		if context.Cause(request) == context.Canceled { //nolint:errorlint // The agent's cancellation wraps this error.
			outcome = stdio.Fate(o.file, w.bytes, w.err)
			time.Sleep(crossing)
		}
		o.mu.Lock()
		if w.cancelled {
			outcome = protocol.TakingUnsure
		}
		delete(o.writes, id)
		o.mu.Unlock()
		report(outcome)
	})
}
