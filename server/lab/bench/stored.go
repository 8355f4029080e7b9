package main

import (
	"database/sql"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
)

import _ "modernc.org/sqlite" // The driver.

const longHistory, shortHistory = 100_000, 1000

func measureStored(t lab.T) (taken []row) {
	windows := []window{windowWith(t, longHistory), windowWith(t, shortHistory)}
	compare := func(what string, rounds int, once func(window) time.Duration) {
		times := inTurns(rounds, func() time.Duration { return once(windows[0]) }, func() time.Duration { return once(windows[1]) })
		taken = append(taken, atMost(1.5, what+" with 100,000 stored messages", times[0].median(), "with 1,000", times[1].median()))
	}
	compare("Start-up", 11, func(w window) time.Duration {
		w.Stop()
		return timed(w.Start) + timed(w.subscribe)
	})
	compare("`wilco messages`", 21, func(w window) time.Duration { return timed(func() { w.Output("messages") }) })
	for _, w := range windows {
		w.quickAgent()
	}
	compare("`wilco send`", 41, func(w window) time.Duration {
		defer w.awaitIdle()
		return timed(func() { w.Output("send", "--force", "agent", "a message") })
	})
	return taken
}

func measureSearch(t lab.T) []row {
	long, short := windowWith(t, longHistory), windowWith(t, shortHistory)
	search := func(words string, fitting int) []samples {
		in := func(w window) func() time.Duration {
			lab.Equal(t, "found by "+words, len(lab.Ask[[]protocol.Message](w, "messages", "--search", words, "--limit", "50")), fitting)
			return func() time.Duration { return timed(func() { w.Output("messages", "--search", words) }) }
		}
		return inTurns(41, in(long), in(short))
	}
	rare, common := search("c00001", 1), search("compiling", 50)
	return []row{
		atMost(2, "`wilco messages --search` for a rare word in 100,000 messages", rare[0].median(), "in 1,000", rare[1].median()),
		{
			Measure: "The same for a word that fills every message", Wilco: show(common[0].median()),
			Baseline: "in 1,000: " + show(common[1].median()), Ratio: times(float64(common[0].median()) / float64(common[1].median())),
		},
	}
}

func measureHistory(t lab.T) []row {
	long, short := peakOfListing(windowWith(t, longHistory)), peakOfListing(windowWith(t, shortHistory))
	return []row{amountAtMost(1.5, "Peak memory of `wilco messages --json` over 100,000 messages", long, "over 1,000", short, showBytes)}
}

// peakOfListing looks while the command waits on its pipe. What wait4 reports includes this program's own peak.
func peakOfListing(w window) (peak float64) {
	cmd := w.CommandContext(w.T.Context(), "messages", "--json")
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	for err := error(nil); err == nil; _, err = io.CopyN(io.Discard, out, 32<<10) {
		if kilobytes, err := strconv.ParseFloat(field(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), `VmHWM:\s*(\d+)`), 64); err == nil {
			peak = kilobytes * 1024
		}
	}
	check(cmd.Wait())
	return peak
}

func measureErase(t lab.T) []row {
	w := windowWith(t, longHistory)
	copying := timed(func() { lab.Output(t, exec.Command("dd", "if="+w.Database(), "of="+scratch(t), "bs=1M", "conv=fsync")) })
	erasing := timed(func() { w.Output("erase", "c00001") })
	return []row{{
		Measure: "`wilco erase` with 100,000 stored messages", Wilco: show(erasing),
		Baseline: "a copy of the database: " + show(copying), Ratio: times(float64(erasing) / float64(copying)),
	}}
}

// windowWith fills a window's database with copies of the rows of a message that really went through.
// Each copy's text ends in its id, which gives the index as many rare words as messages.
func windowWith(t lab.T, messages int) window {
	w := newWindow(t)
	w.turn(w.quickAgent().Name, buildLog(500))
	w.end("agent")
	w.Stop()

	db := must(sql.Open("sqlite", w.Database()))
	for _, table := range []string{"messages", "bodies"} {
		var columns, values string
		check(db.QueryRow(`SELECT group_concat('"' || name || '"'),
			group_concat(CASE name WHEN 'seq' THEN 'seq + copy' WHEN 'id' THEN 'printf(''c%05x'', copy)'
				WHEN 'body' THEN 'CAST(body || printf('' c%05x'', copy) AS BLOB)' ELSE '"' || name || '"' END)
			FROM pragma_table_info(?)`, table).Scan(&columns, &values))
		must(db.Exec(fmt.Sprintf(`WITH RECURSIVE copies(copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy + 1 < ?)
			INSERT INTO %s (%s) SELECT %s FROM %[1]s, copies`, table, columns, values), messages))
	}
	// The index keeps no text to copy, but can list the tokens of its one entry.
	must(db.Exec(`CREATE VIRTUAL TABLE temp.tokens USING fts5vocab(main, words, instance);
		CREATE TEMP TABLE original AS SELECT group_concat(term, ' ' ORDER BY offset) AS tokens FROM temp.tokens;
		INSERT INTO words (rowid, tokens) SELECT seq, tokens || ' ' || id FROM messages, original WHERE id LIKE 'c%' ORDER BY seq`))
	check(db.Close())
	w.Start()
	w.subscribe()
	lab.Equal(t, "the last copy is finished", w.Current(protocol.Message{ID: fmt.Sprintf("c%05x", messages-1)}).Finished, true)
	return w
}
