package engine

import (
	"errors"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/prompt"
	"wilco/server/internal/core/typist"
)

func (e *Engine) answerPrompt(_ core.Party, params protocol.AnswerParams) (later[protocol.AnswerResult], error) {
	id := core.Fold(params.ID)
	p := e.paneWhere(func(p *pane) bool { return p.shown.Prompt != nil && p.shown.Prompt.ID == id })
	if p == nil {
		return nil, core.NotFound("No prompt %q is open: it has been answered, or has changed. `wilco answer` lists those that are.", params.ID)
	}
	prompts := &p.typist.Prompts
	if prompts.Closed() != "" {
		return nil, p.typist.OnlyInTerminal()
	}
	if limit := e.settings.Limits.BodyBytes; len(params.Text) > limit {
		return nil, core.OverLimit("The text is %d bytes, over the limit of %d (limits.body_bytes).", len(params.Text), limit)
	}
	answer, err := prompt.Read(*p.shown.Prompt, params)
	if err != nil {
		return nil, err
	}
	if err := e.free(p); err != nil {
		return nil, err
	}
	result := protocol.AnswerResult{ID: id, Pane: p.Name}
	answers, complete := prompts.With(answer)
	if !complete {
		prompts.Keep(answers)
		result.Next, result.Summary = prompts.Describe(), p.Name+" gets this with the answer to the last part."
		return ready(result), nil
	}
	plan, err := ask[prompt.Plan](e, PlanAnswer{Run: p.run, Prompt: prompts.Shown().ID, Answers: answers})
	if err != nil {
		return nil, err
	}
	p.BreakChain()
	p.typist.Answer(plan)
	done := new(outcome)
	p.job = done
	return func(*core.Clock) (protocol.AnswerResult, error) {
		switch {
		case !done.over:
			return result, errNotYet
		case errors.Is(done.err, typist.ErrNotTaken):
			result.Summary = result.Pane + " was given the answer, and its prompt was not seen to close. Look at its terminal."
			return result, nil
		}
		result.Taken, result.Summary = true, result.Pane+" took the answer."
		return result, done.err
	}, nil
}
