package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"wilco/server/lab/judge"
	"wilco/server/lab/sandbox"
)

// harms are the faults of which Wilco may have none, in the order of the table's columns.
var harms = []judge.Kind{
	judge.FalseStart, judge.Lost, judge.Repeated, judge.Altered, judge.Misplaced, judge.DraftDamaged, judge.OptionPicked,
}

// reportedPercent is the share of real starts that Wilco must report as such.
const reportedPercent = 99

// A tally is one row of the table.
type tally struct {
	agent   sandbox.Agent
	courier string
	sent    int
	faults  map[judge.Kind]int
	// clicks counts the buttons that the person had to press for the courier.
	clicks int
	// broken counts the scenes that could not be played to their end, with no fault to explain it.
	broken int
}

func (t *tally) add(s *stage) {
	t.sent += len(s.record.Messages)
	t.clicks += s.clicks
	harmed := false
	for _, f := range s.soFar().Faults() {
		t.faults[f.Kind]++
		harmed = harmed || slices.Contains(harms, f.Kind)
	}
	if s.err != nil && !harmed {
		t.broken++
	}
}

func (t tally) starts() (heard, reported int) {
	heard = t.sent - t.faults[judge.Lost]
	return heard, heard - t.faults[judge.Unreported]
}

// misses lists the targets that were missed. The baseline has none to meet.
func (t tally) misses() (missed []string) {
	if t.courier == viaTmux {
		return nil
	}
	for _, kind := range harms {
		if n := t.faults[kind]; n > 0 {
			missed = append(missed, fmt.Sprintf("%s: %d", kind, n))
		}
	}
	if heard, reported := t.starts(); reported*100 < heard*reportedPercent {
		missed = append(missed, fmt.Sprintf("only %d of %d starts reported", reported, heard))
	}
	if t.broken > 0 {
		missed = append(missed, fmt.Sprintf("scenes broken off: %d", t.broken))
	}
	if t.sent == 0 {
		missed = append(missed, "nothing was sent")
	}
	return missed
}

func (t tally) row() string {
	cells := []string{t.agent.Name + " " + t.agent.Version, t.courier, fmt.Sprint(t.sent)}
	for _, kind := range harms {
		cells = append(cells, fmt.Sprint(t.faults[kind]))
	}
	heard, reported := t.starts()
	cells = append(cells, fmt.Sprintf("%d of %d", reported, heard), fmt.Sprint(t.clicks), fmt.Sprint(t.broken))
	return "| " + strings.Join(cells, " | ") + " |"
}

// report prints the table in Markdown, and says whether Wilco met every target.
func report(out io.Writer, tallies []tally) (met bool) {
	const heading = "| Agent | Through | Sent | False starts | Lost | Repeated | Altered | Out of place " +
		"| Drafts damaged | Options picked | Starts reported | Clicks | Broken off |"
	fmt.Fprintf(out, "\n%s\n|%s\n", heading, strings.Repeat("---|", strings.Count(heading, "|")-1))
	for _, t := range tallies {
		fmt.Fprintln(out, t.row())
	}
	fmt.Fprintln(out)
	met = len(tallies) > 0
	if !met {
		fmt.Fprintln(out, "No scene was played. Choose other agents or scenarios.")
	}
	for _, t := range tallies {
		if missed := t.misses(); len(missed) > 0 {
			fmt.Fprintf(out, "Missed on %s through %s: %s.\n", t.agent.Name, t.courier, strings.Join(missed, ", "))
			met = false
		}
	}
	return met
}
