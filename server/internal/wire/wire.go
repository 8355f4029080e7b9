// Package wire is what both ends of a Wilco socket share: framing, the check
// of who is at the other end, and the form that refusals travel in.
//
// It must not know what any method does.
package wire

import (
	"context"
	"errors"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
)

// Version is the release. A packaged build sets it with -ldflags -X.
var Version = "0.2.0-dev"

// A client that starts a server hands it a pipe. The server writes one line
// there, [Ready] or its reason for giving up, and closes it.
const (
	// EnvReadyFD holds the number of the pipe's descriptor.
	EnvReadyFD = "WILCO_READY_FD"
	// Ready says that the sockets are listening.
	Ready = "ready"
)

// EnvServes has the socket of a server that a client has started. By that another finds it once its files have been deleted.
const EnvServes = "WILCO_SERVES"

// EncodeError gives err the form in which it travels.
func EncodeError(err error) *jsonrpc2.Error {
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return &jsonrpc2.Error{Code: int64(refusal.Code), Message: refusal.Message}
	}
	if errors.Is(err, context.Canceled) {
		return &jsonrpc2.Error{Code: int64(protocol.CodeCancelled), Message: "the request was cancelled"}
	}
	return &jsonrpc2.Error{Code: int64(protocol.CodeInternal), Message: err.Error()}
}

// DecodeError turns the other end's refusal into a [*protocol.Error], and leaves other errors alone.
func DecodeError(err error) error {
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return &protocol.Error{Code: protocol.Code(refusal.Code), Message: refusal.Message}
	}
	return err
}
