package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
)

// Agent is what the engine knows of a profile.
type Agent struct {
	Name   string
	Traits evidence.Traits
	// AnyProgram marks a profile whose arguments are the command.
	AnyProgram bool
}

func (e *Engine) agentNamed(name string) (Agent, error) {
	var names []string
	for _, agent := range e.agents {
		if agent.Name == core.Fold(name) {
			return agent, nil
		}
		names = append(names, agent.Name)
	}
	return Agent{}, core.NotAmong("agent", name, names)
}

// spawn starts an agent. It takes the place of an ended pane of the same name.
func (e *Engine) spawn(from core.Party, params protocol.SpawnParams) (later[protocol.Pane], error) {
	agent, err := e.agentNamed(params.Agent)
	if err != nil {
		return nil, err
	}
	if parent := e.paneWithID(from.Pane); parent != nil {
		if params, err = parent.child(agent, params); err != nil {
			return nil, err
		}
	}
	record := Pane{
		Name: e.freeName(agent.Name), Agent: agent.Name, Cwd: cmp.Or(params.Cwd, e.workspace), Args: params.Args,
		CreatedAt: e.now, Parent: from.Pane, NamedBy: from.Pane,
	}
	if params.Name != "" {
		if record.Name, err = cleanName(params.Name); err != nil {
			return nil, err
		}
	}
	earlier, old := e.closedNamed(record.Name), e.paneNamed(record.Name)
	switch limit := e.settings.Limits.Panes; {
	case old == nil && len(e.listed()) >= limit:
		return nil, core.OverLimit("This window has %d panes, which is the limit (limits.panes). Close one first.", limit)
	case old != nil && (old.running() || old.ending != nil):
		return nil, core.WrongState("A pane named %s is running already. Choose another name.", old.Name)
	case old != nil:
		earlier = append(earlier, old)
	}
	if err := e.mayTakeName(from, earlier, true); err != nil {
		return nil, err
	}
	replaced := takeDrafts(&record, earlier)
	record, run, err := e.launch(record, params.Terminal, replaced)
	if err != nil {
		return nil, err
	}
	p := e.addPane(record)
	e.begin(p, run, params.Terminal)
	e.succeed(earlier)
	return p.result, nil
}

// child holds a pane to starting an agent as the person would have it start. Arguments
// or variables of the pane's choosing could switch its permissions off, or run anything.
func (p *pane) child(agent Agent, params protocol.SpawnParams) (protocol.SpawnParams, error) {
	switch {
	case agent.AnyProgram || agent.Traits.Shell:
		return params, core.Forbidden("A pane cannot start %s, which would run commands outside its sandbox. Ask the person to do it.", agent.Name)
	case len(params.Args) > 0:
		return params, core.Forbidden("A pane cannot give an agent arguments. Start it with none and send it a message, or ask the person for a profile that has them.")
	}
	params.Env, params.Light, params.Cwd = p.terminal.Env, params.Light || p.terminal.Light, cmp.Or(params.Cwd, p.Cwd)
	return params, nil
}

// launch starts a pane's program, and stores the pane along with others. If either fails, nothing has changed.
func (e *Engine) launch(record Pane, terminal protocol.Terminal, others []Pane) (_ Pane, run Launched, err error) {
	if err = e.checkTerminal(terminal); err == nil {
		run, err = ask[Launched](e, Launch{Pane: record, Terminal: terminal})
	}
	if err != nil {
		return record, run, err
	}
	record.ID = cmp.Or(record.ID, "p:"+string(run.Run)) // No name can have a colon.
	record.PID, record.Started, record.Conversation, record.Place = run.PID, run.Started, run.Conversation, run.Place
	record.Front, record.EndedAt, record.ExitCode = "", time.Time{}, 0
	if err = e.commit(Write{Panes: append(slices.Clip(others), record)}); err != nil && !e.asking() {
		e.emit(Forget{run.Run})
	}
	return record, run, err
}

func (e *Engine) begin(p *pane, run Launched, terminal protocol.Terminal) {
	p.run, p.terminal, p.keys = run.Run, terminal, 0
	e.follow(p, run.Traits)
}

func (e *Engine) checkTerminal(terminal protocol.Terminal) error {
	switch limits := e.settings.Limits; {
	case len(terminal.Env) == 0:
		return core.Invalid("The request has no env. A pane gets its client's environment, never the server's.")
	case terminal.Cols < 0 || terminal.Rows < 0 || terminal.Cols > limits.Cols || terminal.Rows > limits.Rows:
		return core.OverLimit("A pane cannot be %dx%d cells. The limit is %dx%d (limits.cols, limits.rows).", terminal.Cols, terminal.Rows, limits.Cols, limits.Rows)
	}
	return nil
}

// freeName numbers a pane. It passes over a name whose pane was closed just now,
// so that messages meant for that one do not reach a stranger.
func (e *Engine) freeName(agent string) string {
	used := map[string]bool{}
	for _, p := range e.panes {
		used[core.Fold(p.Name)] = true
	}
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s-%d", agent, n); !used[name] {
			return name
		}
	}
}

func (e *Engine) rename(from core.Party, params protocol.RenameParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err == nil {
		err = mayManage(from, p, "rename")
	}
	if err != nil {
		return nil, err
	}
	record := p.Pane
	if record.Name, err = cleanName(params.Name); err != nil {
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
	replaced := takeDrafts(&record, earlier)
	if err := e.commit(Write{Panes: append(slices.Clip(replaced), record)}); err != nil {
		return nil, err
	}
	p.Pane, p.typist.Name = record, record.Name
	e.touch(&p.queue)
	e.succeed(earlier)
	for _, m := range e.messages {
		for _, party := range []*core.Party{&m.From, &m.To} {
			if party.Window == "" && party.Pane == p.ID {
				party.Name = p.Name
			}
		}
	}
	e.publishGap()
	return p.result, nil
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
func takeDrafts(heir *Pane, earlier []*pane) (changed []Pane) {
	for _, p := range earlier {
		if p.Draft != "" {
			heir.addDraft(p.DraftAt, p.Draft)
		}
		if p.Draft != "" || !p.Closed {
			changed = append(changed, p.closed(""))
		}
	}
	return changed
}

// succeed is for when those records have been stored.
func (e *Engine) succeed(earlier []*pane) {
	for _, p := range earlier {
		e.unlist(p, p.closed(""))
		e.passToHeir(p)
	}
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
