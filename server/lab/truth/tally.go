package main

import (
	"fmt"
	"slices"

	"wilco/server/lab/judge"
	"wilco/server/lab/sandbox"
)

// harms are the faults of which Wilco may have none, in the order of the table's columns.
var harms = []judge.Kind{
	judge.FalseStart, judge.Lost, judge.Repeated, judge.Altered, judge.Misplaced, judge.DraftDamaged, judge.OptionPicked, judge.WrongAnswer,
}

// reportedPerMille is the share of real starts that Wilco must report as such, over all runs.
const reportedPerMille = 999

// A tally is what one run gave, or the sum of several.
type tally struct {
	// Run is the same for two runs only if they play the same.
	Run     string
	Agent   sandbox.Agent
	Courier string
	Setups  []string
	Sent    int
	// Refused counts the messages that the courier said it could not carry unchanged. They are not among those sent.
	Refused int
	Faults  map[judge.Kind]int
	// Clicks counts the buttons that the person had to press for the courier.
	Clicks int
	// Broken counts the scenes that could not be played to their end, with no fault to explain it.
	Broken int
}

func (t *tally) add(s *stage) {
	t.Sent += len(s.record.Messages)
	t.Refused += len(s.record.Foreign)
	t.Clicks += s.clicks
	harmed := false
	for _, f := range s.soFar().Faults() {
		if f.Kind == judge.Unwanted { // A refused message has no place in the conversation.
			f.Kind = judge.Misplaced
		}
		t.Faults[f.Kind]++
		harmed = harmed || slices.Contains(harms, f.Kind)
	}
	if s.err != nil && !harmed {
		t.Broken++
	}
}

// sum adds up the tallies that match, and counts them.
func sum(tallies []tally, match func(tally) bool) (total tally, runs int) {
	total.Faults = map[judge.Kind]int{}
	for _, t := range tallies {
		if !match(t) {
			continue
		}
		runs++
		total.Sent += t.Sent
		total.Refused += t.Refused
		total.Clicks += t.Clicks
		total.Broken += t.Broken
		for kind, n := range t.Faults {
			total.Faults[kind] += n
		}
	}
	return total, runs
}

func (t tally) harms() (n int) {
	for _, kind := range harms {
		n += t.Faults[kind]
	}
	return n
}

func (t tally) starts() (heard, reported int) {
	heard = t.Sent - t.Faults[judge.Lost]
	return heard, heard - t.Faults[judge.Unreported]
}

// misses lists the targets that were missed.
func (t tally) misses() (missed []string) {
	for _, kind := range harms {
		if n := t.Faults[kind]; n > 0 {
			missed = append(missed, fmt.Sprintf("%s: %d", kind, n))
		}
	}
	if heard, reported := t.starts(); reported*1000 < heard*reportedPerMille {
		missed = append(missed, fmt.Sprintf("only %d of %d starts reported", reported, heard))
	}
	if t.Broken > 0 {
		missed = append(missed, fmt.Sprintf("scenes broken off: %d", t.Broken))
	}
	if t.Sent == 0 {
		missed = append(missed, "nothing was sent")
	}
	return missed
}
