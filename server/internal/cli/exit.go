package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// exitCode, as an error, ends a verb that has already printed all it has to say.
type exitCode int

const (
	exitOK exitCode = iota
	exitRefused
	exitUsage
	exitStillWaiting
	exitTurnWentWrong
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// usageError is a command line that makes no sense, whatever the server's state.
type usageError struct{ text string }

func (e usageError) Error() string { return e.text }

func usagef(cmd *cobra.Command, format string, args ...any) error {
	problem := fmt.Sprintf(format, args...)
	if !strings.HasSuffix(problem, "?") {
		problem += "."
	}
	return usageError{fmt.Sprintf("%s See `%s --help`.", problem, cmd.CommandPath())}
}

func notForPanes(cmd *cobra.Command) error {
	return core.ForPerson("`" + cmd.CommandPath() + "`")
}

// refusal is the JSON of an error. Only the server's refusals have a code.
type refusal struct {
	Code    protocol.Code `json:"code,omitempty"`
	Message string        `json:"message"`
}

// report prints how a verb ended, and returns the exit code for that.
func (a *app) report(err error) int {
	if err == nil {
		return int(exitOK)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if a.json && a.out.failure == nil {
		a.out.json(map[string]refusal{"error": {codeOf(err), err.Error()}})
	} else {
		a.err.line(red.of("wilco:"), plain.of(err.Error()))
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return int(exitUsage)
	}
	return int(exitRefused)
}

func codeOf(err error) protocol.Code {
	if refused, ok := errors.AsType[*protocol.Error](err); ok {
		return refused.Code
	}
	return 0
}
