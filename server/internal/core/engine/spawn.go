package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
)

// Agent is what the engine knows of a profile.
type Agent struct {
	Name   string
	Traits evidence.Traits
	// AnyProgram marks a profile whose arguments are the command.
	AnyProgram bool
}

func (a Agent) runsAnything() bool { return a.AnyProgram || a.Traits.Shell }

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
		CreatedAt: e.now, Parent: from.Pane, NamedBy: from.Pane, Member: params.Member,
	}
	if params.Name != "" {
		if record.Name, err = CleanName(params.Name); err != nil {
			return nil, err
		}
	}
	earlier, old := e.closedNamed(record.Name), e.paneNamed(record.Name)
	switch {
	case old == nil:
		err = e.needRoom()
	case old.running() || old.ending != nil:
		err = core.WrongState("A pane named %s is running already. Choose another name.", old.Name)
	default:
		earlier = append(earlier, old)
	}
	if err = cmp.Or(err, e.mayTakeName(from, earlier, true)); err != nil {
		return nil, err
	}
	replaced := takeDrafts(e.now, &record, earlier)
	record, run, err := e.launch(record, params.Terminal, replaced)
	if err != nil {
		return nil, err
	}
	p := e.addPane(record)
	e.begin(p, run, params.Terminal)
	e.succeed(earlier)
	return p.result, nil
}

func (e *Engine) needRoom() error {
	if limit := e.settings.Limits.Panes; len(e.listed()) >= limit {
		return core.OverLimit("This window has %d panes, which is the limit (limits.panes). Close one first.", limit)
	}
	return nil
}

// child holds a pane to starting an agent as the person would have it start. Arguments
// or variables of the pane's choosing could switch its permissions off, or run anything.
func (p *pane) child(agent Agent, params protocol.SpawnParams) (protocol.SpawnParams, error) {
	switch {
	case agent.runsAnything():
		return params, core.Forbidden("A pane cannot start %s, which would run commands outside its sandbox. Ask the person to do it.", agent.Name)
	case params.Member != "":
		return params, core.Forbidden("A pane cannot start a member of the person's team.")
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
	record.runs(run)
	if err = e.commit(Write{Panes: append(slices.Clip(others), record)}); err != nil && !e.asking() {
		e.emit(Forget{run.Run})
	}
	return record, run, err
}

// PaneID is the id of a pane, given its first run. No name can have a colon.
func PaneID(first RunID) string { return "p:" + string(first) }

// runs makes a run the pane's.
func (p *Pane) runs(run Launched) {
	p.ID = cmp.Or(p.ID, PaneID(run.Run))
	p.Run, p.PID, p.Started, p.Conversation, p.Place = run.Run, run.PID, run.Started, run.Conversation, run.Place
	p.Front, p.EndedAt, p.ExitCode, p.Stopped, p.Closed, p.ClosedAt = "", time.Time{}, 0, false, false, time.Time{}
}

func (e *Engine) begin(p *pane, run Launched, terminal protocol.Terminal) {
	p.run, p.terminal, p.keys, p.lastWords = run.Run, terminal, 0, ""
	e.follow(p, run.Traits)
	e.dealTasks()
	delete(e.branches, p.folder()) // It may have become a repository, or been made again.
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
		if e.hasName(p) {
			used[core.Fold(p.Name)] = true
		}
	}
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s-%d", agent, n); !used[name] {
			return name
		}
	}
}
