package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core/tasks"
)

// named returns the message of that name, or for "notice" the latest one.
func (s *scenario) named(name string) protocol.Message {
	id := s.names[name]
	for _, m := range s.disk.all() {
		if name == "notice" && m.Notice != "" {
			id = m.ID
		}
	}
	m, err := call(s.window, "", protocol.MessageGet, protocol.IDParams{ID: id})
	if err != nil {
		s.t.Fatalf("no message %s in window %s: %v", name, s.name, err)
	}
	return m
}

func (s *scenario) nameOf(text string) string {
	id := idIn(text)
	for _, name := range inOrder(s.names) {
		if id != "" && s.names[name] == id {
			return name
		}
	}
	if id != "" {
		return "notice"
	}
	return text
}

// check compares one property of a message or a pane with what the scenario expects.
func (s *scenario) check(subject, property string, want []string) error {
	var got any
	if subject == "wait" {
		got, want = s.waited(), []string{property}
	} else if _, isMessage := s.names[subject]; isMessage || subject == "notice" {
		msg := s.named(subject)
		if got = s.messageProperty(msg, property); got == nil {
			state := msg.Timeline[len(msg.Timeline)-1].State
			if state != property || len(want) > 0 && !strings.Contains(msg.Summary+" "+msg.Advice, want[0]) {
				return fmt.Errorf("%s: %s %s", state, msg.Summary, msg.Advice)
			}
			return nil
		}
	} else if tasks.Seq(subject) > 0 {
		got = s.taskProperty(subject, property)
	} else {
		got = s.paneProperty(subject, property)
	}
	text := strings.Trim(fmt.Sprint(got), "[]")
	if text == strings.Join(want, " ") || (property == "says" || property == "was-told") && strings.Contains(text, want[0]) {
		return nil
	}
	return errors.New(text)
}

func (s *scenario) messageProperty(msg protocol.Message, property string) any {
	switch property {
	case "actions":
		return msg.Actions
	case "ahead":
		return *msg.Ahead
	case "depth":
		return *msg.Delivery.QueueDepth
	case "route":
		return msg.Route
	case "finished":
		return msg.Finished
	case "reason":
		return msg.Reason
	case "turn":
		return []any{msg.Turn.Outcome, msg.Turn.Reply}
	case "says":
		return msg.Body
	case "thread":
		return slices.DeleteFunc(inOrder(s.names), func(name string) bool { return s.names[name] != msg.Thread })
	case "from":
		return msg.From
	case "erased":
		return msg.Erased && msg.Body == "" && (msg.Turn == nil || msg.Turn.Reply == "") && s.disk.messages[msg.ID].Size() == 0
	case "to":
		return msg.To
	case "attention":
		return msg.Attention
	case "is":
		return s.nameOf("[Wilco MSG] id: " + msg.ID)
	case "timeline":
		var states []string
		for _, change := range msg.Timeline {
			states = append(states, change.State)
		}
		return states
	}
	return nil
}

func (s *scenario) paneProperty(name, property string) any {
	a := cmp.Or(s.agent(name), s.last[name])
	var list []string
	switch property {
	case "state":
		return s.pane(name).Delivery.State
	case "typing":
		return s.pane(name).Typing
	case "error":
		return s.pane(name).Error
	case "needs":
		return !s.pane(name).NeedsSince.IsZero()
	case "unseen":
		return s.pane(name).Unseen
	case "closed":
		window, _ := call(s.window, "", protocol.WindowGet, protocol.Empty{})
		return slices.ContainsFunc(window.Closed, func(p protocol.ClosedPane) bool { return p.Name == name })
	case "unread":
		return s.pane(name).Unread
	case "called":
		for _, call := range s.calls {
			var events []string
			for _, event := range call.Events {
				events = append(events, strings.TrimSuffix(fmt.Sprintf("%s:%s:%s", event.Pane, event.Cause, event.Text), ":"))
			}
			list = append(list, strings.Join(events, "+"))
		}
	case "was-told":
		return a.heard[len(a.heard)-1]
	case "as-person":
		return a.asPerson
	case "stays":
		return s.engine.Busy()
	case "answers":
		return a.answers
	case "options":
		return len(s.pane(name).Prompt.Options)
	case "enters":
		return a.enters
	case "saved":
		draft, _ := call(s.window, "", protocol.PaneSavedDraft, protocol.PaneParams{Pane: name})
		return draft.Text
	case "env":
		return a.env
	case "composer":
		for _, p := range a.composer {
			list = append(list, s.nameOf(p.text))
		}
	case "heard":
		for _, text := range a.heard {
			list = append(list, s.nameOf(text))
		}
	case "pasted":
		for _, id := range a.pasted {
			list = append(list, s.nameOf("[Wilco MSG] id: "+id))
		}
	case "notices":
		for _, msg := range s.disk.all() {
			if msg.Notice != "" && msg.To.Name == name {
				list = append(list, string(msg.Notice))
			}
		}
	default:
		s.t.Fatalf("no property %q", property)
	}
	return list
}

func (s *scenario) taskProperty(id, property string) any {
	task, _ := call(s.window, "", protocol.TaskGet, protocol.IDParams{ID: id})
	switch property {
	case "state":
		return task.State
	case "warning":
		return task.Warning
	case "waits":
		return task.WaitsFor
	case "sender":
		if task.Message == nil {
			return ""
		}
		return task.Message.From
	}
	s.t.Fatalf("no property %q", property)
	return nil
}

// waited says in a word how the last wait stands.
func (s *scenario) waited() string {
	var reached, timedOut bool
	switch result := s.waiting.Result.(type) {
	case protocol.TaskWaitResult:
		reached, timedOut = result.Reached, result.TimedOut
	case protocol.PaneWaitResult:
		if reached, timedOut = result.Reached, result.TimedOut; result.TurnFailed {
			return "turn-failed"
		}
	default:
		return "waiting"
	}
	switch {
	case reached:
		return "reached"
	case timedOut:
		return "timed-out"
	}
	return "failed"
}
