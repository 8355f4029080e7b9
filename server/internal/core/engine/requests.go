package engine

import (
	"errors"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// RequestID ties a [Reply] to its request.
type RequestID int64

// Request is a call of one of the protocol's methods, with parameters of that method's type.
// The caller has the right to the method. One [Reply] follows.
type Request struct {
	ID     RequestID
	Caller Caller
	Method string
	Params any
}

// Cancel ends a request that is still waiting.
type Cancel struct{ ID RequestID }

var handlers = map[string]handler{
	protocol.Subscribe.Name:    atOnce(protocol.Subscribe, (*Engine).snapshot),
	protocol.WindowGet.Name:    atOnce(protocol.WindowGet, (*Engine).window),
	protocol.WindowPause.Name:  atOnce(protocol.WindowPause, (*Engine).pause),
	protocol.WindowResume.Name: atOnce(protocol.WindowResume, (*Engine).resume),

	protocol.PaneSpawn.Name:         waits(protocol.PaneSpawn, (*Engine).spawn),
	protocol.PaneList.Name:          atOnce(protocol.PaneList, (*Engine).listPanes),
	protocol.PaneClose.Name:         waits(protocol.PaneClose, (*Engine).closePane),
	protocol.PaneStop.Name:          waits(protocol.PaneStop, (*Engine).stopPanes),
	protocol.PaneWait.Name:          waits(protocol.PaneWait, (*Engine).waitForPanes),
	protocol.PaneRename.Name:        waits(protocol.PaneRename, (*Engine).rename),
	protocol.PaneRestart.Name:       waits(protocol.PaneRestart, (*Engine).restart),
	protocol.PaneSeen.Name:          waits(protocol.PaneSeen, (*Engine).seen),
	protocol.PaneDismiss.Name:       waits(protocol.PaneDismiss, (*Engine).dismiss),
	protocol.PaneExplain.Name:       atOnce(protocol.PaneExplain, (*Engine).explainPane),
	protocol.PaneSubmit.Name:        waits(protocol.PaneSubmit, (*Engine).submitDraft),
	protocol.PaneSetDraftAside.Name: waits(protocol.PaneSetDraftAside, (*Engine).setDraftAside),
	protocol.PaneSavedDraft.Name:    atOnce(protocol.PaneSavedDraft, (*Engine).savedDraft),
	protocol.PaneRestoreDraft.Name:  waits(protocol.PaneRestoreDraft, (*Engine).restoreDraft),
	protocol.PaneDropDraft.Name:     waits(protocol.PaneDropDraft, (*Engine).dropDraft),
	protocol.PaneAnswer.Name:        waits(protocol.PaneAnswer, (*Engine).answerPrompt),
	protocol.PaneCommand.Name:       waits(protocol.PaneCommand, (*Engine).command),
	protocol.PaneEditDraft.Name:     atOnce(protocol.PaneEditDraft, (*Engine).editDraft),

	protocol.MessageSend.Name:        waits(protocol.MessageSend, (*Engine).send),
	protocol.MessageBroadcast.Name:   waits(protocol.MessageBroadcast, (*Engine).broadcast),
	protocol.MessageGet.Name:         atOnce(protocol.MessageGet, (*Engine).getMessage),
	protocol.MessageList.Name:        atOnce(protocol.MessageList, (*Engine).listMessages),
	protocol.MessageSearch.Name:      atOnce(protocol.MessageSearch, (*Engine).searchMessages),
	protocol.MessageAttention.Name:   atOnce(protocol.MessageAttention, (*Engine).listAttention),
	protocol.MessageWait.Name:        waits(protocol.MessageWait, (*Engine).waitFor),
	protocol.MessageExplain.Name:     atOnce(protocol.MessageExplain, (*Engine).explainMessage),
	protocol.MessageWithdraw.Name:    waits(protocol.MessageWithdraw, (*Engine).withdraw),
	protocol.MessageResend.Name:      waits(protocol.MessageResend, (*Engine).resend),
	protocol.MessageSubmit.Name:      waits(protocol.MessageSubmit, (*Engine).submit),
	protocol.MessageDiscard.Name:     waits(protocol.MessageDiscard, (*Engine).discard),
	protocol.MessagePasteAnyway.Name: waits(protocol.MessagePasteAnyway, (*Engine).pasteAnyway),
	protocol.MessageRelease.Name:     waits(protocol.MessageRelease, (*Engine).release),
	protocol.MessageClear.Name:       atOnce(protocol.MessageClear, (*Engine).clearFinished),
	protocol.MessageClearOne.Name:    atOnce(protocol.MessageClearOne, (*Engine).clearOne),
	protocol.MessageUnclear.Name:     atOnce(protocol.MessageUnclear, (*Engine).unclear),
	protocol.MessageErase.Name:       atOnce(protocol.MessageErase, (*Engine).erase),
	protocol.MessageInbox.Name:       atOnce(protocol.MessageInbox, (*Engine).inbox),
	protocol.MessageTaken.Name:       atOnce(protocol.MessageTaken, (*Engine).taken),

	protocol.TaskCreate.Name: waits(protocol.TaskCreate, (*Engine).createTask),
	protocol.TaskList.Name:   atOnce(protocol.TaskList, (*Engine).listTasks),
	protocol.TaskGet.Name:    atOnce(protocol.TaskGet, (*Engine).getTask),
	protocol.TaskUpdate.Name: waits(protocol.TaskUpdate, (*Engine).updateTask),
	protocol.TaskWait.Name:   waits(protocol.TaskWait, (*Engine).waitForTasks),
}

// Handles reports a method that a [Request] can name.
func Handles(method string) bool { return handlers[method] != nil }

type handler func(e *Engine, from core.Party, params any) (later[any], error)

// later gives a request's result once everything is stored. It is tried
// at the end of each Apply, for as long as it returns errNotYet.
type later[R any] func(*core.Clock) (R, error)

var errNotYet = errors.New("not yet")

type waiter struct {
	id     RequestID
	result later[any]
}

// waits adapts a handler whose result depends on what follows. The method only holds the types to the protocol's.
func waits[P, R any](_ protocol.Method[P, R], handle func(*Engine, core.Party, P) (later[R], error)) handler {
	return func(e *Engine, from core.Party, params any) (later[any], error) {
		result, err := handle(e, from, params.(P))
		return func(clock *core.Clock) (any, error) { return result(clock) }, err
	}
}

func atOnce[P, R any](method protocol.Method[P, R], handle func(*Engine, core.Party, P) (R, error)) handler {
	return waits(method, func(e *Engine, from core.Party, params P) (later[R], error) {
		result, err := handle(e, from, params)
		return ready(result), err
	})
}

func ready[R any](result R) later[R] { return func(*core.Clock) (R, error) { return result, nil } }

// An outcome is how something ended that a request has begun.
type outcome struct {
	over bool
	err  error
}

func (o *outcome) set(err error) { o.over, o.err = true, err }

// after gives result once an outcome is a success.
func after[R any](o *outcome, result later[R]) later[R] {
	return func(clock *core.Clock) (none R, _ error) {
		switch {
		case !o.over:
			return none, errNotYet
		case o.err != nil:
			return none, o.err
		}
		return result(clock)
	}
}

func (r Request) apply(e *Engine) {
	var result later[any]
	from, err := e.party(r.Caller)
	if err == nil {
		result, err = handlers[r.Method](e, from, r.Params)
	}
	switch {
	case e.asking():
	case err != nil:
		e.emit(Reply{ID: r.ID, Err: err})
	default:
		e.waiters = append(e.waiters, waiter{r.ID, result})
	}
}

func (c Cancel) apply(e *Engine) {
	if at := slices.IndexFunc(e.waiters, func(w waiter) bool { return w.id == c.ID }); at >= 0 {
		e.waiters = slices.Delete(e.waiters, at, at+1)
		e.emit(Reply{ID: c.ID, Err: protocol.Errorf(protocol.CodeCancelled, "the request was cancelled")})
	}
}

func (e *Engine) reply(clock *core.Clock) {
	e.waiters = slices.DeleteFunc(e.waiters, func(w waiter) bool {
		result, err := w.result(clock)
		if errors.Is(err, errNotYet) {
			return false
		}
		e.emit(Reply{w.id, result, err})
		return true
	})
}
