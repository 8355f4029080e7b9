package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"wilco/server/lab/sandbox"
)

// report prints the tables in Markdown, and says whether Wilco met every target. The baseline has none to meet.
func report(out io.Writer, tallies []tally) (met bool) {
	if len(tallies) == 0 {
		fmt.Fprintln(out, "No scene was played. Choose other agents or scenarios.")
		return false
	}
	byAgent(out, tallies)
	total, runs := sum(tallies, func(t tally) bool { return t.Courier == viaWilco })
	if runs == 0 {
		return true
	}
	bySetup(out, tallies)
	missed := total.misses()
	if len(missed) > 0 {
		fmt.Fprintf(out, "\nWilco missed its targets. %s.\n", strings.Join(missed, ", "))
	}
	return len(missed) == 0
}

func byAgent(out io.Writer, tallies []tally) {
	heading(out, "Agent", "Through", "Sent", "False starts", "Lost", "Repeated", "Altered", "Out of place",
		"Drafts damaged", "Options picked", "Wrong answers", "Starts reported", "Refused", "Clicks", "Broken off")
	var agents []sandbox.Agent
	for _, t := range tallies {
		if !slices.Contains(agents, t.Agent) {
			agents = append(agents, t.Agent)
		}
	}
	for _, courier := range couriers {
		line := func(name string, match func(tally) bool) {
			total, runs := sum(tallies, func(t tally) bool { return t.Courier == courier && match(t) })
			if runs == 0 {
				return
			}
			cells := []any{name, courier, total.Sent}
			for _, kind := range harms {
				cells = append(cells, total.Faults[kind])
			}
			row(out, append(cells, reported(total), total.Refused, total.Clicks, total.Broken)...)
		}
		for _, agent := range agents {
			line(agent.Name+" "+agent.Version, func(t tally) bool { return t.Agent == agent })
		}
		line("All", func(tally) bool { return true })
	}
}

func bySetup(out io.Writer, tallies []tally) {
	heading(out, "Set-up", "Runs", "Sent", "Faults", "Starts reported", "Broken off")
	for _, name := range append(setupNames(setups), noSetup) {
		total, runs := sum(tallies, func(t tally) bool {
			return t.Courier == viaWilco && (slices.Contains(t.Setups, name) || name == noSetup && len(t.Setups) == 0)
		})
		if runs > 0 {
			row(out, name, runs, total.Sent, total.harms(), reported(total), total.Broken)
		}
	}
}

func reported(t tally) string {
	heard, reported := t.starts()
	return fmt.Sprintf("%d of %d", reported, heard)
}

func heading(out io.Writer, titles ...any) {
	fmt.Fprintln(out)
	row(out, titles...)
	fmt.Fprintln(out, "|"+strings.Repeat("---|", len(titles)))
}

func row(out io.Writer, cells ...any) {
	fmt.Fprintf(out, strings.Repeat("| %v ", len(cells))+"|\n", cells...)
}
