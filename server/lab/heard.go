package lab

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/demo"
	"wilco/server/lab/stub"
)

// Records returns a demo agent's transcripts.
func (a *Agent) Records() (all []demo.Record) {
	a.T.Helper()
	files, err := filepath.Glob(filepath.Join(a.Home, "*.jsonl"))
	Must(a.T, err)
	for _, file := range files {
		records, err := demo.ReadTranscript(file)
		Must(a.T, err)
		all = append(all, records...)
	}
	return all
}

// Log is what the agent's model was asked. A demo agent has no model, and its transcripts stand in.
func (a *Agent) Log() []stub.Request {
	log := a.Model.Requests()
	for _, r := range a.Records() {
		switch {
		case r.Type == demo.Prompted:
			log = append(log, stub.Request{N: len(log) + 1, Turn: true, Prompts: []string{r.Text}, At: r.At})
		case r.Type == demo.Ended && len(log) > 0:
			log[len(log)-1].Ending, log[len(log)-1].EndedAt = stub.Answered, r.At
		}
	}
	return log
}

// Prompts returns the texts that the agent took into its turns, in order.
func (a *Agent) Prompts() (texts []string) {
	for _, r := range a.Log() {
		if r.Turn {
			texts = append(append(texts, r.Results...), r.Prompts...)
		}
	}
	return texts
}

// Heard counts the copies of text in the agent's turns.
func (a *Agent) Heard(text string) int { return strings.Count(strings.Join(a.Prompts(), "\x00"), text) }

// PromptWith waits for the prompt that has text in it.
func (a *Agent) PromptWith(text string) string {
	a.T.Helper()
	Eventually(a.T, fmt.Sprintf("%s to hear %.60q", a.Name, text), func() bool { return a.Heard(text) > 0 })
	prompts := a.Prompts()
	return prompts[slices.IndexFunc(prompts, func(p string) bool { return strings.Contains(p, text) })]
}

// Starts waits until Wilco reports a start, and checks that the agent heard the whole body, once.
func (a *Agent) Starts(m protocol.Message) protocol.Message {
	a.T.Helper()
	m = Await(a.Window, m, protocol.ReceivedAndStarted)
	heard := a.PromptWith(Header(m))
	if m.Route == protocol.RouteFile {
		heard = a.RequestWith(Header(m)).Attached()
	}
	Contains(a.T, "the prompt", heard, m.Body)
	Equal(a.T, "copies of "+m.ID, a.Heard(Header(m)), 1)
	return m
}

// Finishes is starts, and then waits for the turn to end and the agent to rest.
func (a *Agent) Finishes(m protocol.Message) protocol.Message {
	a.T.Helper()
	m = a.Window.Ended(a.Starts(m))
	a.Is(protocol.ActivityIdle)
	return m
}

// UntouchedBy checks that no part of a message has reached the agent.
func (a *Agent) UntouchedBy(m protocol.Message) {
	a.T.Helper()
	Equal(a.T, "copies of "+m.ID, a.Heard(m.ID), 0)
	if screen := a.Screen(); strings.Contains(screen, m.ID) {
		a.T.Fatalf("%s is on the screen:\n%s", m.ID, screen)
	}
}

// RequestWith waits for the turn request in which the model newly hears text.
func (a *Agent) RequestWith(text string) stub.Request {
	a.T.Helper()
	a.PromptWith(text)
	requests := a.Model.Requests()
	return requests[slices.IndexFunc(requests, func(r stub.Request) bool { return r.Turn && strings.Contains(r.Text(), text) })]
}
