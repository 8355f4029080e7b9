package engine

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

func (e *Engine) rename(from core.Party, params protocol.RenameParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err == nil {
		err = mayManage(from, p, "rename")
	}
	if err != nil {
		return nil, err
	}
	record := p.Pane
	if record.Name, err = CleanName(params.Name); err != nil {
		return nil, err
	}
	if other := e.paneNamed(record.Name); other != nil && other != p {
		return nil, core.WrongState("There is a pane named %s already. Choose another name, or close that one.", other.Name)
	}
	earlier := e.closedNamed(record.Name)
	if err := e.mayTakeName(from, earlier, false); err != nil {
		return nil, err
	}
	record.NamedBy = from.Pane
	replaced := takeDrafts(e.now, &record, earlier)
	if err := e.commit(Write{Panes: append(slices.Clip(replaced), record)}); err != nil {
		return nil, err
	}
	p.Pane, p.typist.Name = record, record.Name
	e.touch(&p.queue)
	e.succeed(earlier)
	e.renamed(p)
	return p.result, nil
}

// renamed has a pane's messages go by its new name.
func (e *Engine) renamed(p *pane) {
	for _, m := range e.messages {
		for _, party := range []*core.Party{&m.From, &m.To} {
			if party.Window == "" && party.Pane == p.ID {
				party.Name = p.Name
			}
		}
	}
	e.publishGap()
}

// mayTakeName keeps a pane from passing for one that others still know by that name. It may
// only start another in place of one of its own, for which nothing is waiting.
func (e *Engine) mayTakeName(by core.Party, earlier []*pane, starts bool) error {
	for _, p := range earlier {
		if by.IsPane() && (!starts || p.Parent != by.Pane || p.Pending() > 0 || p.Draft != "") {
			return core.Forbidden("The name %s is that of a pane that has ended, and only the person can pass on its place. Choose another name.", p.Name)
		}
	}
	return nil
}

// takeDrafts gives a pane the saved drafts of those that had its name. It returns the records that change with that.
func takeDrafts(now time.Time, heir *Pane, earlier []*pane) (changed []Pane) {
	for _, p := range earlier {
		if p.Draft != "" {
			heir.addDraft(p.DraftAt, p.Draft)
		}
		if p.Draft != "" || !p.Closed {
			changed = append(changed, p.closed(now, ""))
		}
	}
	return changed
}

// succeed is for when those records have been stored.
func (e *Engine) succeed(earlier []*pane) {
	for _, p := range earlier {
		e.unlist(p, p.closed(e.now, ""))
		e.passToHeir(p)
	}
	e.dealTasks()
}

// passToHeir moves the queue of a closed pane to the one that a person has given its name.
func (e *Engine) passToHeir(p *pane) {
	if !p.Closed {
		return
	}
	heir := e.current(p.party(), "")
	p.Messages = slices.DeleteFunc(p.Messages, func(m *mailbox.Message) bool {
		if heir.Pane == p.ID || !m.Queued() {
			return false
		}
		m.To = heir
		m.Revise(e.now)
		e.open(m)
		return true
	})
}
