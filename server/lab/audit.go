package lab

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"wilco/server/lab/judge"
	"wilco/server/lab/stub"
)

// A history is what the machine's windows said of one message.
type history struct {
	judge.Message
	id    string
	taken bool
	// targets are the agents that ever had a name under which it was addressed.
	targets []*Agent
}

// audit holds every test to the first promises: no start was claimed falsely or early,
// nothing was heard twice or by another agent, and nothing withdrawn was heard at all.
func (m *Machine) audit() {
	m.T.Helper()
	histories := m.histories()
	var deadline time.Time
	for _, h := range histories {
		if due := h.Claimed.Add(judge.Lead); due.After(deadline) {
			deadline = due
		}
	}
	// The model may be yet to hear of the latest start.
	var faults []judge.Fault
	before(deadline, func() bool {
		faults = m.faults(histories)
		return !slices.ContainsFunc(faults, func(f judge.Fault) bool { return f.Kind == judge.FalseStart })
	})
	if len(faults) > 0 {
		m.T.Fatalf("the audit found %q", faults)
	}
}

func (m *Machine) histories() map[string]*history {
	histories := map[string]*history{}
	named := m.agentsByName()
	for _, w := range m.windows {
		for _, event := range w.Journal.Events() {
			if event.Message == nil {
				continue
			}
			f := w.Journal.Message(event.Message.ID)
			h := cmp.Or(histories[f.ID], &history{id: f.ID, Message: judge.Message{Mark: Header(f.Message), Body: f.Body}})
			histories[f.ID] = h
			if !f.Claimed.IsZero() && (h.Claimed.IsZero() || f.Claimed.Before(h.Claimed)) {
				h.Claimed = f.Claimed
			}
			h.taken, h.Withdrawn = h.taken || f.taken, h.Withdrawn || f.withdrawn
			h.Again = slices.Contains(m.again, f.ID)

			folder, name := path.Split(event.Message.To)
			for _, a := range named[strings.ToLower(name)] {
				if a.Window.isAt(folder, w) && !slices.Contains(h.targets, a) {
					h.targets = append(h.targets, a)
				}
			}
		}
	}
	return histories
}

// agentsByName lists each agent under every name that its pane has had, in lower case.
func (m *Machine) agentsByName() map[string][]*Agent {
	named := map[string][]*Agent{}
	for _, a := range m.agents {
		for _, event := range a.Window.Journal.Events() {
			if p := event.Pane; p != nil && p.ID == a.ID && !slices.Contains(named[strings.ToLower(p.Name)], a) {
				named[strings.ToLower(p.Name)] = append(named[strings.ToLower(p.Name)], a)
			}
		}
	}
	return named
}

// isAt reports whether the folder of an address, with its slash, stands for this window in another.
func (w *Window) isAt(folder string, from *Window) bool {
	if folder == "" {
		return w == from
	}
	return strings.HasSuffix(strings.ToLower(w.Root+"/"), strings.ToLower(path.Clean("/"+folder)+"/"))
}

// faults gives the judge a record for each model, which panes of one account share.
func (m *Machine) faults(histories map[string]*history) (faults []judge.Fault) {
	records := map[*stub.Model]*judge.Record{}
	for _, a := range m.agents {
		records[a.Model] = &judge.Record{Log: a.Log()}
	}
	for _, h := range histories {
		// What is taken from the inbox comes without its header.
		proof := h.Mark
		if h.taken {
			proof = h.id
		}
		// Of the panes that have had the name, the one that heard it is its target.
		var target *judge.Record
		for _, a := range h.targets {
			if target == nil || records[a.Model].Heard(proof) {
				target = records[a.Model]
			}
		}
		for _, record := range records {
			if record != target || h.taken {
				record.Foreign = append(record.Foreign, h.Mark)
			}
		}
		switch {
		case target == nil && !h.Claimed.IsZero():
			faults = append(faults, judge.Fault{Kind: judge.FalseStart, Detail: h.id + " was said to have started, at no agent that the rig knows"})
		case target != nil && h.taken && !target.Heard(proof):
			faults = append(faults, judge.Fault{Kind: judge.FalseStart, Detail: h.id + " was said to be taken, and the model never got it"})
		case target != nil && !h.taken:
			target.Messages = append(target.Messages, h.Message)
		}
	}
	for _, record := range records {
		faults = append(faults, record.Faults()...)
	}
	// Tests withhold, edit and reorder messages on purpose, and check the rest themselves.
	return slices.DeleteFunc(faults, func(f judge.Fault) bool {
		return f.Kind != judge.FalseStart && f.Kind != judge.Repeated && f.Kind != judge.Unwanted
	})
}
