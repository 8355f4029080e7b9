package engine

import (
	"cmp"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/typist"
)

func (e *Engine) submitDraft(_ core.Party, params protocol.PaneParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err != nil {
		return nil, err
	}
	return e.onDraft(p, (*typist.Typist).SubmitDraft)
}

func (e *Engine) setDraftAside(_ core.Party, params protocol.PaneParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err != nil {
		return nil, err
	}
	return e.onDraft(p, (*typist.Typist).SetDraftAside)
}

// restoreDraft puts the saved draft back in the composer. It is forgotten once it is seen there.
func (e *Engine) restoreDraft(_ core.Party, params protocol.PaneParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err == nil {
		err = p.needDraft()
	}
	if err != nil {
		return nil, err
	}
	draft := p.Draft
	return e.onDraft(p, func(t *typist.Typist) error { return t.RestoreDraft(draft) })
}

// onDraft has a job on the person's draft begin after a new look. They go by the terminal, which the last look may be behind.
func (e *Engine) onDraft(p *pane, begin func(*typist.Typist) error) (later[protocol.Pane], error) {
	err := e.free(p)
	if err == nil {
		p.typist.CatchUp()
		p.afterLook = begin
	}
	return afterJob(p, err, p.result)
}

// beginAfterLook begins that job once the look has been taken, and the receipts follow it.
func (p *pane) beginAfterLook() {
	begin := p.afterLook
	if begin == nil || p.typist.Busy() {
		return
	}
	p.afterLook, p.stale = nil, true
	if err := begin(p.typist); err != nil {
		p.endJob(err)
	}
}

// draftRead saves a draft that was read from the screen, so that it can be cleared.
type draftRead struct {
	pane *pane
	text string
}

func (d draftRead) apply(e *Engine) {
	if err := e.saveDraft(d.pane, d.text); !e.asking() {
		d.pane.typist.Saved(err)
	}
}

// editDraft takes the draft that the calling pane's agent has given to its editor, if Wilco asked for that.
func (e *Engine) editDraft(from core.Party, params protocol.EditParams) (none protocol.EditResult, _ error) {
	p := e.paneWithID(from.Pane)
	if p == nil {
		return none, nil
	}
	editing, save := p.typist.Editing()
	if !editing {
		return none, nil
	}
	file, err := ask[DraftFile](e, ReadDraft{Run: p.run, File: params})
	if err != nil || !file.IsDraft {
		return none, err
	}
	if save && file.Whole {
		if err = e.saveDraft(p, params.Text); e.asking() {
			return none, err
		}
	}
	e.touch(&p.queue)
	leave := p.typist.Edit(params.Text, file.Whole, err)
	if leave != nil {
		leave = new(cmp.Or(*leave, file.Empty))
	}
	return protocol.EditResult{Asked: true, Text: leave}, nil
}

func (e *Engine) saveDraft(p *pane, draft string) error {
	record := p.Pane
	record.addDraft(e.now, draft)
	err := e.commitPane(p, record)
	if err == nil && p.ending != nil {
		p.ending.saved = p.ending.shown
	}
	return err
}

func (e *Engine) commitPane(p *pane, record Pane) error {
	e.touch(&p.queue)
	err := e.commit(Write{Panes: []Pane{record}})
	if err == nil {
		p.Pane = record
	}
	return err
}

// addDraft puts a draft after any that is saved already.
func (p *Pane) addDraft(now time.Time, draft string) {
	switch p.DraftAt = now; {
	case p.Draft == "":
		p.Draft = draft
	case !strings.HasSuffix("\n\n"+p.Draft, "\n\n"+draft): // An earlier attempt may have saved it and failed to clear it.
		p.Draft += "\n\n" + draft
	}
}

func (p *Pane) needDraft() error {
	if p.Draft == "" {
		return core.WrongState("%s has no draft set aside.", p.Name)
	}
	return nil
}

// draftHolder is paneFor, or else a closed pane that has a draft.
func (e *Engine) draftHolder(ref string) (*pane, error) {
	p, err := e.paneFor(ref)
	if err == nil {
		return p, nil
	}
	if p = e.paneWhere(func(p *pane) bool { return p.Draft != "" && (p.ID == ref || core.Fold(p.Name) == core.Fold(ref)) }); p != nil {
		return p, nil
	}
	return nil, err
}

func (e *Engine) savedDraft(_ core.Party, params protocol.PaneParams) (protocol.Draft, error) {
	p, err := e.draftHolder(params.Pane)
	if err != nil {
		return protocol.Draft{}, err
	}
	return protocol.Draft{Text: p.Draft}, p.needDraft()
}

func (e *Engine) dropDraft(_ core.Party, params protocol.PaneParams) (later[protocol.Pane], error) {
	p, err := e.draftHolder(params.Pane)
	if err != nil {
		return nil, err
	}
	record := p.Pane
	record.Draft = ""
	return p.result, e.commitPane(p, record)
}
