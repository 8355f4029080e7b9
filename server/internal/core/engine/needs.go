package engine

import (
	"cmp"
	"fmt"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
)

// describeNeeds adds what a pane has for the person: a prompt, an error, or a turn that they have not seen.
func (e *Engine) describeNeeds(p *pane, shown *protocol.Pane) {
	if words, at := e.trouble(p); words != "" && at.After(p.DismissedAt) {
		shown.Error, shown.NeedsSince = words, at
	}
	switch was := p.shown; {
	case shown.Prompt == nil || p.evidence.View().Dialog == evidence.Compaction:
	case was.Prompt != nil && !was.NeedsSince.IsZero() && (was.Prompt.ID == shown.Prompt.ID || shown.Prompt.Part > 1):
		shown.NeedsSince = was.NeedsSince
	default:
		shown.NeedsSince = cmp.Or(p.typist.Prompts.Shown().AskedAt, e.now)
	}

	turn := p.evidence.LastTurn()
	if turn.Outcome == protocol.OutcomeInterrupted || !turn.EndedAt.After(p.SeenAt) {
		return
	}
	if shown.Unseen = !p.evidence.Attended(turn.EndedAt); !shown.Unseen {
		p.SeenAt = e.now
		e.keep(p)
	}
}

// trouble returns what has gone wrong in a pane, and when.
func (e *Engine) trouble(p *pane) (words string, at time.Time) {
	if p.running() {
		return p.evidence.Trouble(&p.clock)
	}
	if agent, _ := e.agentNamed(p.Agent); p.failed(agent) {
		return cmp.Or(p.lastWords, fmt.Sprintf("It ended with exit code %d.", p.ExitCode)), p.EndedAt
	}
	return p.lastWords, p.EndedAt
}

// failed goes by the exit code. A shell's is only that of its last command.
func (p *pane) failed(agent Agent) bool {
	const ctrlC = 130
	return p.ExitCode != 0 && p.ExitCode != ctrlC && !agent.Traits.Shell
}

// noteExit keeps the last words of an agent that has failed, or that has given up before anyone could use it.
func (e *Engine) noteExit(p *pane, screen string) {
	agent, _ := e.agentNamed(p.Agent)
	switch {
	case p.ending != nil:
		p.DismissedAt = e.now // It was asked to end.
	case p.failed(agent), !agent.runsAnything() && p.keys == 0 && !p.evidence.WasReady():
		p.lastWords = cmp.Or(p.evidence.LastWords(screen), fmt.Sprintf("It ended without a word, with exit code %d.", p.ExitCode))
	}
}

func (e *Engine) seen(_ core.Party, params protocol.PaneParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err != nil {
		return nil, err
	}
	record := p.Pane
	record.SeenAt = e.now
	return p.result, e.commitPane(p, record)
}

func (e *Engine) dismiss(_ core.Party, params protocol.DismissParams) (later[protocol.Pane], error) {
	p, err := e.paneFor(params.Pane)
	if err != nil {
		return nil, err
	}
	if p.shown.Error == "" || p.shown.Error != params.Error {
		return nil, core.WrongState("%s no longer has that error, so nothing was dismissed.", p.Name)
	}
	record := p.Pane
	record.SeenAt, record.DismissedAt = e.now, e.now
	return p.result, e.commitPane(p, record)
}
