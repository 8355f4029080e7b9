// Package core has the words that the packages below it share: who a message is
// between, where a conversation is kept, and the time of a decision.
//
// All of them are pure. They do no I/O, start no goroutine, read no clock and call
// nothing back, so the same events always give the same results.
package core

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Place is where an agent keeps a conversation, and so what it takes to return there. It holds paths but no secret.
type Place struct {
	// Variables are those that say where the agent's files are. An empty one was not set.
	Variables map[string]string
	// Folder is the one that the agent works in, such as a worktree that it made.
	Folder string
	// Transcript is the conversation's file, once that has a prompt.
	Transcript string
	// Job is the background job that the conversation has moved to.
	Job string
}

// Fold gives the form in which names are compared.
func Fold(name string) string {
	return norm.NFC.String(cases.Fold().String(strings.TrimSpace(name)))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Clean gives the same text whichever editor saved it.
func Clean(text string) string {
	return lineEnds.Replace(strings.TrimPrefix(text, "\ufeff"))
}

// Spoken writes a duration as a person would say it.
func Spoken(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

// Excerpt is the start of a text, on one line.
func Excerpt(text string, letters int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > letters {
		line = append(line[:letters], '…')
	}
	return string(line)
}
