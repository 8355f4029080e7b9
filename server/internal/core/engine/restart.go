package engine

import (
	"cmp"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// restart starts a pane's agent again in the same conversation, ending it first if it runs.
func (e *Engine) restart(_ core.Party, params protocol.RestartParams) (later[protocol.Pane], error) {
	p, err := e.paneOrClosed(params.Pane)
	if err == nil && p.Closed {
		err = e.needRoom()
	}
	if err != nil {
		return nil, err
	}
	if params.IfEnded && p.running() && !p.silent {
		return nil, core.WrongState("%s is running again already, so it was left as it is.", p.Name)
	}
	r := restarting{p, params.Terminal, params.Cwd, p.Args, new(outcome)}
	if params.Args != nil {
		r.args = params.Args
	}
	if p.terminal.Env != nil {
		r.terminal.Env = p.terminal.Env
	}
	if _, err = e.agentNamed(p.Agent); err == nil {
		err = e.checkTerminal(r.terminal)
	}
	if err == nil {
		_, err = ask[any](e, CheckResume{Pane: p.Pane, Env: r.terminal.Env, MoveTo: r.folder})
	}
	if err != nil {
		return nil, err
	}
	next := []Event{r}
	if p.lost() {
		next = slices.Insert(next, 0, Event(recovery{p, r.terminal.Env})) // The caller's variables may find its transcript.
	}
	return after(r.done, p.result), e.beginEnding(p, r.terminal.Env, next...)
}

type restarting struct {
	pane     *pane
	terminal protocol.Terminal
	// folder is empty for the one that the pane has.
	folder string
	args   []string
	done   *outcome
}

func (r restarting) apply(e *Engine) {
	p, record := r.pane, r.pane.Pane
	if record.Cwd, record.Args = cmp.Or(r.folder, p.Cwd), r.args; r.folder != "" {
		record.Place.Folder = ""
	}
	if p.Closed && e.paneNamed(p.Name) != nil {
		record.Name = e.freeName(p.Name)
	}
	record, run, err := e.launch(record, r.terminal, nil)
	if e.asking() {
		return
	}
	r.done.set(err)
	if p.ending = nil; err != nil {
		return
	}
	e.retire(p)
	if p.run != "" {
		e.emit(Forget{p.run})
	}
	renamed := record.Name != p.Name
	p.Pane = record
	if e.begin(p, run, r.terminal); renamed {
		e.renamed(p)
	}
}
