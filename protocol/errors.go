package protocol

import (
	"errors"
	"fmt"
)

// Code is the code of a JSON-RPC error.
type Code int

// Codes that JSON-RPC and LSP define.
const (
	CodeMethodNotFound Code = -32601
	CodeInvalidParams  Code = -32602
	CodeInternal       Code = -32603
	CodeNotInitialized Code = -32002
	CodeCancelled      Code = -32800
)

// Codes of Wilco's own refusals.
const (
	// CodeVersionMismatch: client and server have no protocol version in common.
	CodeVersionMismatch Code = 1001
	// CodeNotFound: no such pane, agent, message, task or window.
	CodeNotFound Code = 1002
	// CodeForbidden: the caller may not do this.
	CodeForbidden Code = 1003
	// CodeWrongState: the pane or message is not in a state that allows this.
	CodeWrongState Code = 1004
	// CodeLimit: a size or count is past its limit.
	CodeLimit Code = 1005
	// CodeRateLimited: too many messages; the text says when to retry.
	CodeRateLimited Code = 1006
	// CodeSpawnFailed: the agent's program could not be started.
	CodeSpawnFailed Code = 1007
	// CodeEdited: the composer no longer holds just the message, so a person should look.
	CodeEdited Code = 1008
	// CodeNoEffect: the agent ignored the key.
	CodeNoEffect Code = 1009
	// CodeStorage: the change could not be stored, so it was not made.
	CodeStorage Code = 1010
	// CodeAmbiguous: the address fits more than one window.
	CodeAmbiguous Code = 1011
	// CodeKeyUsed: the key belongs to another send; the text names its message.
	CodeKeyUsed Code = 1012
	// CodeRestarting: nothing was changed, and the same request can be made of the next server.
	CodeRestarting Code = 1013
	// CodeNoAnswer: the server hangs. It is a client that says so.
	CodeNoAnswer Code = 1014
	// CodeNoFolder: the folder that a pane worked in is gone, and its restart needs another.
	CodeNoFolder Code = 1015
)

// Error is a refusal. Its message is one line that says what to do.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an [Error].
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// Refused reports that err is a refusal with a given code.
func Refused(err error, code Code) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}
