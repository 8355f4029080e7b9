package engine_test

import (
	"fmt"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/prompt"
	"wilco/server/internal/core/typist"
)

// These are the models of what carries out the engine's keys, questions and effects.

func (w *window) agentOf(run engine.RunID) *fakeAgent {
	return w.ran[slices.IndexFunc(w.ran, func(a *fakeAgent) bool { return a.run == run })]
}

func (w *window) write(all []engine.Keys) (events []engine.Event) {
	for _, keys := range all {
		w.burn()
		a := w.agentOf(keys.Run)
		if race := a.race; race != nil {
			a.race = nil
			race()
			events = append(events, engine.Rejected{Keys: keys, Stale: true}, a.look(false))
			continue
		}
		if keys.Step.Kind != "" {
			a.trail = append(a.trail, typist.Written{Step: keys.Step, At: w.now, Keys: a.input.Keys})
		}
		if id := idIn(keys.Paste); id != "" {
			w.checkPaste(a, id, keys.Paste)
		}
		if m := keys.Message; m != nil {
			w.checkPaste(a, m.ID, m.Text)
			a.hand(*m)
		}
		if a.dropsKeys = a.dropsKeys || keys.DropKeys; keys.Step.Kind == typist.Answered {
			a.answerKey(keys.Press[0])
			continue
		}
		if keys.Paste != "" {
			a.paste(keys.Paste)
		}
		for _, key := range keys.Press {
			if _, shown, persons := join(a.composer); key == "ctrl+u" && persons && !strings.Contains(w.disk.panes[a.pane].Draft, strings.TrimSpace(shown)) {
				w.t.Fatalf("the draft %q was cleared before it was saved", shown)
			}
			a.press(key, a.submitsDraft || key == "ctrl+u")
		}
	}
	return events
}

func (w *window) checkPaste(a *fakeAgent, id, text string) {
	switch m := w.disk.messages[id]; {
	case m == nil || m.Status != protocol.StatusDelivering:
		w.t.Fatalf("%s was pasted with no attempt on the disk", id)
	case w.heard(id):
		w.t.Fatalf("%s was pasted after a model had heard it", id)
	case m.To.Pane != a.pane:
		w.t.Fatalf("%s was for %s, and was pasted into %s", id, m.To.Pane, a.pane)
	case !strings.Contains(text, strings.TrimSpace(m.Body)):
		w.t.Fatalf("%s was pasted as %q", id, text)
	}
	for _, other := range w.windows {
		if status := other.told[id].Status; status == protocol.StatusFailed || status == protocol.StatusWithdrawn {
			w.t.Fatalf("%s was pasted after its sender was told that it had %s", id, status)
		}
		if strings.Contains(other.told[id].Summary, "will not be typed") {
			w.t.Fatalf("%s was pasted after its sender was told that it would not be", id)
		}
	}
}

func (w *window) answer(question engine.Question) (any, error) {
	switch q := question.(type) {
	case engine.Write:
		for _, m := range q.Messages {
			if was := w.disk.messages[m.ID]; was != nil && was.To.Pane != m.To.Pane && w.disk.panes[m.To.Pane].NamedBy != "" {
				w.t.Fatalf("%s was passed on to %s, which no person gave its name", m.ID, m.To.Name)
			}
		}
		w.burn()
		defer w.burn()
	case engine.NewIDs:
		ids := make([]string, q.Count)
		for i := range ids {
			ids[i] = w.newID(q)
		}
		return ids, nil
	case engine.Launch:
		return w.launch(q), nil
	case engine.Recover:
		if a := w.agents[q.Pane.ID]; a != nil {
			return a.toTheEnd(a.transcript), nil
		}
	case engine.Carries:
		for i, run := range q.Runs {
			if _, err := w.composerRoute(run, q.Messages[i]); err != nil {
				return nil, err
			}
		}
	case engine.ComposerRoute:
		return w.composerRoute(q.Run, q.Message)
	case engine.PlanAnswer:
		return prompt.Plan{Moves: []prompt.Move{{Key: []string{"y", "n"}[q.Answers[0].Options[0]]}}}, nil
	case engine.Branches:
		return map[string]string{"/" + w.name: "main"}, nil
	case engine.RealPath:
		return q.Path, nil
	}
	if question.AboutDisk() {
		return w.disk.answer(question)
	}
	return nil, nil
}

func (w *window) composerRoute(run engine.RunID, m *mailbox.Message) (protocol.Route, error) {
	if traits := w.agentOf(run).traits; traits.Title == "Fussy" && len(m.Text(protocol.RouteTyped, traits).Given) > 60 {
		return "", core.OverLimit("That is more than Fussy takes as text.")
	}
	return protocol.RouteTyped, nil
}

func (w *window) launch(q engine.Launch) engine.Launched {
	a := w.nextAgent
	if w.nextAgent = nil; a == nil {
		a = &fakeAgent{traits: kinds[q.Pane.Agent]}
	}
	a.run, a.redrawn, a.env = engine.RunID(fmt.Sprint(w.name, len(w.ran))), true, q.Terminal.Env
	if a.pane = q.Pane.ID; a.pane == "" {
		a.pane = "p:" + string(a.run)
	}
	a.launched, a.world = q.Pane, w.world
	a.launched.ID = a.pane
	a.offence = func(format string, args ...any) { w.t.Fatalf("in "+q.Pane.Name+": "+format, args...) }
	w.ran = append(w.ran, a)
	a.earlier, w.agents[a.pane] = w.agents[a.pane], a
	return engine.Launched{Run: a.run, PID: 100 * len(w.ran), Traits: a.traits}
}

func (w *window) carryOut(effect engine.Effect) []engine.Event {
	switch effect := effect.(type) {
	case engine.Reply:
		*w.replies[effect.ID] = effect
		w.replies[effect.ID] = nil
	case engine.Call:
		w.calls = append(w.calls, effect)
	case engine.Post:
		w.post(effect)
	case engine.Look:
		if a := w.agentOf(effect.Run); a == w.stalled {
			return []engine.Event{engine.Silent{Run: a.run, Silent: true}}
		} else if !a.ended {
			if a.deferredUntil.IsZero() {
				a.deferredUntil = w.now.Add(w.settings.Injection.KeyHold.Duration)
			}
			return []engine.Event{a.look(true)}
		}
	case engine.PassKeys:
		w.agentOf(effect.Run).passKeys()
	case engine.End:
		if effect.Run != "" {
			w.exit(w.agentOf(effect.Run))
		}
		w.observed = append(w.observed, engine.Ended{Pane: effect.Pane.ID, JobStopped: true})
	case engine.TakeUp:
		return w.takeUp(w.agentOf(effect.Pane.Run))
	case engine.Forget:
		if a := w.agentOf(effect.Run); !a.ended { // Its launch could not be stored.
			a.ended, w.agents[a.pane] = true, a.earlier
		}
	}
	return nil
}

func (w *window) exit(a *fakeAgent) {
	if !a.ended {
		w.observed = append(w.observed, a.look(false), engine.Heard{Run: a.run, Facts: a.toTheEnd(a.facts)}, engine.Exited{Run: a.run})
		a.ended = true
	}
}
