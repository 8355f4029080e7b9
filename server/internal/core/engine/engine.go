// Package engine makes every decision of one window. Events go in; what to store,
// what to tell subscribers and what to do come out.
//
// Where a decision needs something from outside, such as a stored message or a write
// that has to succeed first, the engine stops and returns a [Question]. Given the
// answer, it handles the same event again from the top, and this time the question
// is answered at once. So a handler changes nothing until its last question, and a
// refusal or a full disk leaves everything as it was.
//
// It must not know any one agent, the disk, a terminal or a socket.
package engine

import (
	"errors"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/core/tasks"
)

// Engine is the state of one window.
type Engine struct {
	workspace string
	settings  config.Settings
	agents    []Agent
	problems  []protocol.Problem
	paused    bool
	// leaving reports that the server is about to leave its agents to the next.
	leaving bool

	// panes are oldest first. A closed one stays for as long as anything waits in it, or it can be brought back.
	panes  []*pane
	queues []*queue
	// person is the first of the queues: their inbox.
	person queue
	// tasks has each that is open.
	tasks map[int64]*tasks.Task
	// branches has that of each folder in which a listed pane works.
	branches map[string]string
	// shownClosed is the list of closed panes that subscribers have.
	shownClosed []protocol.ClosedPane
	// messages has each that is open, or that the disk has only an older copy of.
	messages              map[string]*mailbox.Message
	lastMessage, lastTask int64

	exchange *remote.Exchange
	peers    []protocol.Peer
	// met has every workspace that has been a peer, since one that is down may be back soon.
	met      []string
	machines Machines

	disk
	news
	waiters []waiter
	// eraseAt is when old history is next looked for.
	eraseAt time.Time
	// callAt is when the person is called for all that has come together by then; zero if nothing has.
	callAt time.Time

	now  time.Time
	todo []Event
	// answers are those that the first of todo has been given, and asked counts those that it has used.
	answers []answer
	asked   int
	out     Output
}

// Output is what the engine wants done, in the order of its fields.
type Output struct {
	// Keys rest on a look at the screen and on nothing that is unsaved, so nothing slow may come before them.
	Keys []Keys
	// Question is for [Engine.Answer], before any other event. The other fields come with the last Output.
	Question Question
	Events   []protocol.Event
	Effects  []Effect
	// Wake is when to call Apply again if nothing has happened; zero for never.
	Wake time.Time
}

type answer struct {
	value any
	err   error
}

// Apply takes what has happened, and makes every decision that is due.
func (e *Engine) Apply(now time.Time, events ...Event) Output {
	e.now, e.todo = now, append(e.todo, events...)
	e.answers, e.out.Keys = nil, nil // A panic may have left some.
	return e.run()
}

// Answer goes on from a question.
func (e *Engine) Answer(value any, err error) Output {
	e.answers = append(e.answers, answer{value, err})
	return e.run()
}

func (e *Engine) run() (out Output) {
	e.out.Question = nil
	for event := e.next(); event != nil; event = e.next() {
		e.asked = 0
		if event.apply(e); e.asking() {
			e.todo = slices.Insert(e.todo, 0, event)
			out, e.out.Keys = Output{Keys: e.out.Keys, Question: e.out.Question}, nil
			return out
		}
		e.answers = nil
	}
	e.announce()
	out, e.out = e.out, Output{}
	return out
}

// next returns what to do now: events first, then the queues that they concern, then the write of all that changed.
func (e *Engine) next() (event Event) {
	if len(e.todo) > 0 {
		event, e.todo = e.todo[0], e.todo[1:]
		return event
	}
	for _, q := range e.queues {
		if q.stale || !q.clock.Wake.IsZero() && !e.now.Before(q.clock.Wake) {
			return review{q}
		}
	}
	switch clock := (core.Clock{Now: e.now}); {
	case e.mustCall(&clock):
		return calling{}
	case e.mustFlush(&clock):
		return flush{}
	case e.mustExpire(&clock):
		return expire{}
	}
	return nil
}

// then has an event of the engine's own handled next, as one that needs to ask.
func (e *Engine) then(event Event) { e.todo = append(e.todo, event) }

func (e *Engine) emit(effect Effect) { e.out.Effects = append(e.out.Effects, effect) }

// errAsked unwinds a handler that has to wait for an answer.
var errAsked = errors.New("waiting for an answer")

// ask returns the answer to a question, or errAsked if it has none yet.
func ask[A any](e *Engine, question Question) (value A, _ error) {
	if e.asked < len(e.answers) {
		given := e.answers[e.asked]
		e.asked++
		value, _ = given.value.(A)
		return value, given.err
	}
	if !e.asking() {
		e.out.Question = question
	}
	return value, errAsked
}

func (e *Engine) asking() bool { return e.out.Question != nil }

// Busy reports running panes, messages on their way to one, a receipt that is owed or a call that is due, for which the server has to stay.
func (e *Engine) Busy() bool {
	return !e.callAt.IsZero() || slices.ContainsFunc(e.panes, (*pane).running) ||
		slices.ContainsFunc(e.queues, func(q *queue) bool { return q != &e.person && q.Pending() > 0 || e.owesReceipt(q) })
}

// include adds an item to a set.
func include[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}
