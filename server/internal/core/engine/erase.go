package engine

import (
	"cmp"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// Erase drops the texts of the messages and tasks that it covers, and takes the
// messages off the lists. It is answered with a [protocol.EraseResult].
type Erase struct {
	forStore
	// IDs are those of messages and tasks.
	IDs []string
	// Before is zero where only IDs count.
	Before time.Time
}

// Covers reports a message that is to be erased.
func (x Erase) Covers(m *mailbox.Message) bool {
	return m.Finished() && !m.Erased && (slices.Contains(x.IDs, m.ID) || slices.Contains(x.IDs, m.Task) || x.isOld(m.LastChange()))
}

// CoversTask reports a task that is to be erased.
func (x Erase) CoversTask(t *tasks.Task) bool {
	return !t.Open() && (slices.Contains(x.IDs, t.ID()) || x.isOld(t.History[len(t.History)-1].At))
}

func (x Erase) isOld(changed time.Time) bool { return !x.Before.IsZero() && !changed.After(x.Before) }

func (e *Engine) erase(_ core.Party, params protocol.EraseParams) (none protocol.EraseResult, _ error) {
	switch {
	case (len(params.IDs) == 0) == params.Before.IsZero():
		return none, core.Invalid("Give either the ids to erase, or the time before which to erase.")
	case len(params.IDs) > maxPage:
		return none, core.OverLimit("That is %d ids, over the limit of %d. Erase them in parts.", len(params.IDs), maxPage)
	}
	scope := Erase{Before: params.Before}
	for _, id := range params.IDs {
		id, err := e.erasable(id)
		if err != nil {
			return none, err
		}
		scope.IDs = append(scope.IDs, id)
	}
	return e.eraseAll(scope, true)
}

// erasable returns the id of a finished message or a closed task, as it is stored.
func (e *Engine) erasable(id string) (string, error) {
	if tasks.Seq(id) > 0 {
		task, err := e.taskFor(id)
		if err != nil {
			return "", err
		}
		if task.Open() {
			return "", core.WrongState("Only a closed task can be erased, and %s is %s. Nothing was erased.", task.ID(), task.State)
		}
		return task.ID(), nil
	}
	m, err := e.messageFor(id)
	if err != nil {
		return "", err
	}
	if !m.Finished() {
		return "", m.Refuse("Only a finished message can be erased, so nothing was.")
	}
	return m.ID, nil
}

// eraseAll erases on the disk and in memory. Unless a person asks, the drafts of listed panes stay.
func (e *Engine) eraseAll(scope Erase, asked bool) (result protocol.EraseResult, err error) {
	if e.fault != nil {
		return result, failed("Nothing was erased", e.fault)
	}
	if result, err = ask[protocol.EraseResult](e, scope); err != nil {
		return result, failed("Nothing was erased", err)
	}
	var panes Write
	for _, p := range e.panes {
		record := p.Pane
		dropped := p.Draft != "" && (asked || p.Closed) && scope.isOld(p.DraftAt)
		if dropped {
			record.Draft = ""
			result.Drafts++
		}
		if !p.ClosedAt.IsZero() && p.ending == nil && scope.isOld(p.ClosedAt) { // Its arguments may have a prompt.
			panes.Panes = append(panes.Panes, record.forgotten())
		} else if dropped {
			panes.Panes = append(panes.Panes, record)
		}
	}
	_, unsaved := ask[any](e, panes)
	// Asking again finishes a run that was cut short, and takes what is left of a dropped draft.
	if asked || len(panes.Panes) > 0 || result != (protocol.EraseResult{}) {
		_, err = ask[any](e, Compact{})
	}
	if e.asking() {
		return result, errAsked
	}
	for _, record := range panes.Panes {
		p := e.paneWithID(record.ID)
		p.Pane = record
		e.keep(p)
		e.touch(&p.queue)
	}
	for _, m := range e.messages {
		if scope.Covers(m) {
			m.Erase()
			if p := e.open(m).pane; p != nil {
				p.evidence.Forget(m.ID)
			}
		}
	}
	if result != (protocol.EraseResult{}) {
		e.publishGap()
	}
	return result, failed("The texts may still be on the disk until you erase again", cmp.Or(unsaved, err))
}

func (e *Engine) mustExpire(clock *core.Clock) bool {
	return e.settings.History.Keep.Duration > 0 && !clock.Before(e.eraseAt)
}

// expire erases what is older than history.keep. It looks ten times in that span, and at least daily.
type expire struct{}

func (expire) apply(e *Engine) {
	keep := e.settings.History.Keep.Duration
	if _, _ = e.eraseAll(Erase{Before: e.now.Add(-keep)}, false); !e.asking() {
		e.eraseAt = e.now.Add(min(max(keep/10, time.Second), 24*time.Hour))
	}
}
