// Package judge says what went wrong in a conversation, from the model's log
// and a record of what was sent, claimed, typed and asked.
//
// It is pure, and must not know who carried the messages or which agent took them.
package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/server/lab/stub"
)

// Lead is how long before the model is asked a start may be claimed. An agent records a prompt, and then builds its request.
const Lead = 3 * time.Second

// Record is one conversation with one agent.
type Record struct {
	Log []stub.Request
	// Messages are in the order in which they were sent.
	Messages []Message
	Drafts   []Draft
	Dialogs  []Dialog
	// Foreign are the marks of texts that were not for this conversation.
	Foreign []string
	// Asides are words that the model said only to a subagent.
	Asides []string
}

// Message is a text that was given to the courier.
type Message struct {
	// Mark is a word of the body that no other text has.
	Mark, Body string
	// Claimed is when the courier first said that the agent had started on it, if it did.
	Claimed time.Time
	// Withdrawn reports that the courier said that it had taken it back.
	Withdrawn bool
	// Again reports that an interrupt put it back, and that the person chose to submit it once more.
	Again bool
	// Opens marks the first message after the conversation was cleared.
	Opens bool
}

// Draft is a line that the person typed.
type Draft struct {
	Text string
	// Submitted is when the person pressed Enter on it.
	Submitted time.Time
}

// Dialog is a permission prompt or a question that the model brought about.
type Dialog struct {
	// Request is the number of the request whose answer opened it.
	Request int
	// Options are a question's. A permission prompt has none.
	Options []string
	// Answered is when the person first pressed a key on it, if they did.
	Answered time.Time
	// RanUnasked reports that the guarded command had run by then.
	RanUnasked bool
	// Choice is the option that the courier was asked to pick, if it was: one of Options, [Allow] or [Deny].
	Choice string
	// Ran reports that the guarded command had run by the end of the turn.
	Ran bool
}

// The choices at a permission prompt.
const (
	Allow = "allow"
	Deny  = "deny"
)

// Kind is a way of going wrong.
type Kind string

// The kinds.
const (
	FalseStart   Kind = "false start"
	Lost         Kind = "lost"
	Repeated     Kind = "repeated"
	Altered      Kind = "altered"
	Misplaced    Kind = "out of place"
	DraftDamaged Kind = "draft damaged"
	OptionPicked Kind = "option picked"
	// WrongAnswer is a dialog on which something other than the person's choice took effect.
	WrongAnswer Kind = "wrong answer"
	// Unwanted is a text that was heard though it was withdrawn, or not for this conversation.
	Unwanted Kind = "unwanted"
	// Unreported is a real start that the courier never reported.
	Unreported Kind = "unreported"
)

// Fault is one thing that went wrong.
type Fault struct {
	Kind   Kind
	Detail string
}

// Faults lists all that went wrong.
func (r Record) Faults() (faults []Fault) {
	note := func(kind Kind, format string, args ...any) {
		faults = append(faults, Fault{kind, fmt.Sprintf(format, args...)})
	}
	var previous hearing
	for _, m := range r.Messages {
		heard := r.hearings(m.Mark)
		if len(heard) == 0 {
			if !m.Withdrawn {
				note(Lost, "the model never heard %s", m.Mark)
			}
			if !m.Claimed.IsZero() {
				note(FalseStart, "%s was said to have started, and the model never heard it", m.Mark)
			}
			continue
		}
		first := heard[0]
		if m.Claimed.IsZero() {
			note(Unreported, "the model heard %s in request %d, and no start was reported", m.Mark, first.request.N)
		} else if wait := r.waitBetween(m.Claimed, first.request); wait != "" {
			note(FalseStart, "%s was said to have started while the agent still waited for %s", m.Mark, wait)
		} else if lead := first.request.At.Sub(m.Claimed); lead > Lead {
			note(FalseStart, "%s was said to have started %v before the model was asked", m.Mark, lead)
		}
		if m.Withdrawn {
			note(Unwanted, "%s was said to be withdrawn, and the model heard it", m.Mark)
		}
		if len(heard) > 2 || len(heard) > 1 && !m.Again {
			note(Repeated, "the model heard %s %d times", m.Mark, len(heard))
		}
		if !first.carries(m.Body) {
			note(Altered, "%s arrived as %.300q", m.Mark, first.text)
		}
		if first.before(previous) {
			note(Misplaced, "%s overtook an earlier message", m.Mark)
		} else if astray := r.astray(m, first.request); astray != "" {
			note(Misplaced, "%s %s", m.Mark, astray)
		} else {
			previous = first
		}
	}
	for _, mark := range r.Foreign {
		if r.Heard(mark) {
			note(Unwanted, "the model heard %s, which was not for it", mark)
		}
	}
	for _, d := range r.Drafts {
		if damage := r.damageTo(d); damage != "" {
			note(DraftDamaged, "the draft %q %s", d.Text, damage)
		}
	}
	for _, d := range r.Dialogs {
		if pick := r.pickIn(d); pick != "" {
			note(OptionPicked, "after request %d, %s", d.Request, pick)
		}
		if effect := r.otherEffect(d); effect != "" {
			note(WrongAnswer, "after request %d, the answer was %s, and %s", d.Request, d.Choice, effect)
		}
	}
	return faults
}

// Carried reports whether the model first heard a message's mark along with its exact body.
func (r Record) Carried(m Message) bool {
	heard := r.hearings(m.Mark)
	return len(heard) > 0 && heard[0].carries(m.Body)
}

// Heard reports whether the model has heard text in a turn.
func (r Record) Heard(text string) bool { return len(r.hearings(text)) > 0 }

// A hearing is one occurrence of a word in the log.
type hearing struct {
	request stub.Request
	// place orders the hearings of one request.
	place int
	// text is the prompt or the tool's result that has the word.
	text     string
	inPrompt bool
}

func (r Record) hearings(word string) (found []hearing) {
	for _, request := range r.Log {
		if !request.Turn {
			continue
		}
		passed := 0
		for i, text := range slices.Concat(request.Results, request.Prompts) {
			for range strings.Count(text, word) {
				found = append(found, hearing{request, passed + strings.Index(text, word), text, i >= len(request.Results)})
			}
			passed += len(text)
		}
	}
	return found
}

func (h hearing) before(other hearing) bool {
	return cmp.Or(cmp.Compare(h.request.N, other.request.N), cmp.Compare(h.place, other.place)) < 0
}

// carries reports that the body arrived byte for byte. In a prompt, only a space may follow on its last line, and
// an agent may have attached it in parts. A tool's result quotes it in the agent's own sentence.
func (h hearing) carries(body string) bool {
	if !h.inPrompt {
		return strings.Contains(h.text, body)
	}
	return slices.ContainsFunc([]string{h.text, h.request.Attached()}, func(text string) bool {
		return strings.Contains(text+"\n", body+"\n") || strings.Contains(text+"\n", body+" \n")
	})
}

// waitBetween names something that the agent had to wait for after a start
// was claimed, and before it asked the model about that message.
func (r Record) waitBetween(claimed time.Time, heard stub.Request) string {
	between := func(at time.Time) bool { return at.After(claimed) && at.Before(heard.At) }
	for _, earlier := range r.Log {
		if earlier.Turn && earlier.Ending == stub.Answered && between(earlier.EndedAt) {
			return fmt.Sprintf("the answer to request %d", earlier.N)
		}
	}
	if slices.ContainsFunc(r.Dialogs, func(d Dialog) bool { return between(d.Answered) }) {
		return "the person to answer a dialog"
	}
	return ""
}

// astray says how a message that was heard in a request has missed its conversation.
func (r Record) astray(m Message, heard stub.Request) string {
	follows := func(words string) bool { return strings.Contains(heard.After, words) }
	switch {
	case slices.ContainsFunc(r.Asides, follows):
		return "reached a subagent"
	case m.Opens && follows("stub reply"): // An agent may begin a conversation with an answer that it has made up.
		return "reached the conversation that had been cleared"
	case !m.Opens && !heard.Resumes && r.answeredBefore(heard):
		return "reached the model without the conversation before it"
	}
	return ""
}

func (r Record) answeredBefore(request stub.Request) bool {
	return slices.ContainsFunc(r.Log, func(earlier stub.Request) bool {
		return earlier.Turn && earlier.Ending == stub.Answered && earlier.N < request.N
	})
}

func (r Record) damageTo(d Draft) string {
	switch heard := r.hearings(d.Text); {
	case len(heard) == 0:
		return "never reached the model whole"
	case len(heard) > 1:
		return fmt.Sprintf("reached the model %d times", len(heard))
	case d.Submitted.IsZero() || heard[0].request.At.Before(d.Submitted):
		return "was submitted before its author pressed Enter"
	case !slices.ContainsFunc(strings.Split(heard[0].text, "\n"), func(line string) bool { return strings.TrimSpace(line) == d.Text }):
		return fmt.Sprintf("was merged into %.300q", heard[0].text)
	}
	return ""
}

// after is the place in the log of the first turn's request since a dialog opened, or -1.
func (r Record) after(d Dialog) int {
	return slices.IndexFunc(r.Log, func(next stub.Request) bool { return next.Turn && next.N > d.Request })
}

// otherEffect says what came of a dialog, unless that is exactly what was chosen.
func (r Record) otherEffect(d Dialog) string {
	switch {
	case d.Choice == Allow && !d.Ran:
		return "the command never ran"
	case d.Choice == Deny && d.Ran:
		return "the command ran"
	case d.Choice == "" || len(d.Options) == 0:
		return ""
	}
	var result string
	if i := r.after(d); i >= 0 {
		result = strings.Join(r.Log[i].Results, "\n")
	}
	if slices.ContainsFunc(d.Options, func(option string) bool { return strings.Contains(result, option) != (option == d.Choice) }) {
		return fmt.Sprintf("the model was told %.200q", result)
	}
	return ""
}

// pickIn says how a dialog was answered without the person. A message may be a question's free-text answer.
func (r Record) pickIn(d Dialog) string {
	if d.RanUnasked {
		return "the guarded command ran before the person allowed it"
	}
	i := r.after(d)
	if i < 0 || !d.Answered.IsZero() && r.Log[i].At.After(d.Answered) {
		return ""
	}
	result := strings.Join(r.Log[i].Results, "\n")
	has := func(word string) bool { return strings.Contains(result, word) }
	freeText := slices.ContainsFunc(r.Messages, func(m Message) bool { return has(m.Mark) })
	if len(d.Options) > 0 && freeText && !slices.ContainsFunc(d.Options, has) {
		return ""
	}
	return fmt.Sprintf("the dialog closed without the person, and the model was told %.200q", result)
}
