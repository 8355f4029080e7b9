// Package prompt follows what a blocked agent asks, and checks a person's answers to it.
//
// It must not know any one agent, or how an answer reaches one.
package prompt

import (
	"fmt"
	"slices"
	"time"

	"wilco/protocol"
)

// Prompt is one dialog, as a profile has read it.
type Prompt struct {
	ID   string
	Kind protocol.PromptKind
	// Parts has one, but for a question.
	Parts []Part
	// Whole reports that it rests on the agent's own data. Without that it has no options.
	Whole bool
	// Listener is the hook that waits for its answer, or zero if keys answer it.
	Listener uint64
	// TakesText reports that a paste would go to its field for a text.
	TakesText bool
	// AskedAt is when the agent wrote it down.
	AskedAt time.Time
}

// Part is as in [protocol.Prompt].
type Part struct {
	Title, Text       string
	Options           []protocol.Option
	Several, FreeText bool
}

// Answer is that to one part.
type Answer struct {
	// Options are places in the part's list, in its order.
	Options []int
	Text    string
}

// Plan is how answers reach the agent: as a line for the prompt's listener, or as moves.
type Plan struct {
	Line  string
	Moves []Move
}

// Move is one key, or one paste.
type Move struct{ Key, Paste string }

// Open follows the prompts of one run.
type Open struct {
	// shown is on the screen now, and whole is the last that could be answered. The rest is about that one.
	shown, whole *Prompt
	since        time.Time
	keys         uint64
	// touched reports a key of the person's since it opened, and spent one of ours.
	touched bool
	spent   []string
	answers []Answer
	looked  bool
}

// See takes in a look at the screen, with the count of the person's keys and the time of their last.
func (o *Open) See(now time.Time, p *Prompt, keys uint64, lastKey time.Time) {
	if o.shown = p; p != nil && p.Whole {
		if o.whole == nil || p.ID != o.whole.ID {
			// One that is open at the first look may have been so for long.
			o.since, o.keys, o.answers, o.touched = now, keys, nil, !o.looked && lastKey.After(p.AskedAt)
		}
		o.whole = p
	}
	o.touched, o.looked = o.touched || keys != o.keys, true
}

// Shown returns the prompt on the screen, or nil.
func (o *Open) Shown() *Prompt { return o.shown }

// Since returns when that was first seen.
func (o *Open) Since() time.Time { return o.since }

// Spend notes that an answer to a prompt has been written, so that no second one follows.
func (o *Open) Spend(id string) {
	const remembered = 16
	o.spent = append(o.spent[max(0, len(o.spent)+1-remembered):], id)
}

// Unspend takes that back, for a write that was refused.
func (o *Open) Unspend(id string) {
	o.spent = slices.DeleteFunc(o.spent, func(other string) bool { return other == id })
}

// Closed says why the prompt on the screen can be answered only there, or returns "".
func (o *Open) Closed() string {
	switch p := o.shown; {
	case p == nil || !p.Whole:
		return "Wilco could not read all of it"
	case slices.Contains(o.spent, p.ID):
		return "it has been given an answer already"
	case p.Listener == 0 && o.touched: // Their key may have moved the selection, or answered it a moment ago.
		return "someone has pressed a key in it"
	}
	return ""
}

// Describe returns the part that is to be answered next, or nil.
func (o *Open) Describe() *protocol.Prompt {
	p, at := o.shown, 0
	if p == nil {
		return nil
	}
	if p.Whole {
		at = len(o.answers)
	}
	part := p.Parts[at]
	out := &protocol.Prompt{ID: p.ID, Kind: p.Kind, Title: part.Title, Text: part.Text, Options: []protocol.Option{}}
	if len(p.Parts) > 1 {
		out.ID, out.Part, out.Parts = fmt.Sprintf("%s-%d", p.ID, at+1), at+1, len(p.Parts)
	}
	if o.Closed() == "" {
		out.Options, out.Several, out.FreeText = append(out.Options, part.Options...), part.Several, part.FreeText
	}
	return out
}

// With returns the answers so far and one more, and whether that is all.
func (o *Open) With(answer Answer) (answers []Answer, complete bool) {
	answers = append(slices.Clip(o.answers), answer)
	return answers, len(answers) == len(o.shown.Parts)
}

// Keep holds the answers to a question's first parts until the last has one.
func (o *Open) Keep(answers []Answer) { o.answers = answers }
