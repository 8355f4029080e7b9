package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/search"
)

// found asks for one message at a time, so that every search tests the paging too.
func found(s *Store, params protocol.SearchParams) (all []*mailbox.Message) {
	for params.Limit = 1; ; {
		page := ask[engine.Listing](s, engine.SearchMessages{Page: engine.NewPage(params.PageParams, 8<<20), For: params})
		if all, params.Before = append(all, page.Messages...), page.Next; page.Next == 0 {
			return all
		}
	}
}

// finished returns a write of messages with these bodies, numbered from 1.
func finished(bodies ...string) engine.Write {
	var messages []*mailbox.Message
	for i, body := range bodies {
		messages = append(messages, &mailbox.Message{ID: fmt.Sprint("m", i+1), Seq: int64(i + 1), Body: body, Status: protocol.StatusFailed, CreatedAt: at})
	}
	return engine.Write{Messages: messages, Bodies: messages}
}

func TestFiltersCombine(t *testing.T) {
	s := withSample(t, scratch(t))
	for params, want := range map[protocol.SearchParams][]int64{
		{}:                               {4, 3, 2, 1},
		{Words: "ST"}:                    {4, 3},
		{Words: "st", From: "User"}:      {4},
		{From: "wilco"}:                  {3},
		{From: "API/builder"}:            {2},
		{From: `"builder`}:               nil,
		{To: " LEAD "}:                   {4, 3, 2},
		{To: "re\u0301viseur"}:           {1},
		{From: "lead", To: "lead"}:       nil,
		{Thread: "m1aaaaaa"}:             {2, 1},
		{Thread: "m1aaaaaa", To: "lead"}: {2},
		{Since: at}:                      {4, 3, 2, 1},
		{Since: at.Add(time.Second)}:     nil,
		{Words: "§from"}:                 nil,
		{Words: "then", Since: at.AddDate(-1, 0, 0)}: {2},
	} {
		t.Run(fmt.Sprint(params), func(t *testing.T) { wantMessages(t, found(s, params), want...) })
	}
}

func TestTheIndexAgreesWithTheFilter(t *testing.T) {
	texts := []string{
		"this AND that", "NEAR(a b)", "tokens: x", `say "so"`, "NOT", "-x OR y*", "^start", "{tokens}:a", "c++ $5", "a+b", "Straße", "STRASSE",
		"設計書", "計", "書設", "👍🏽", "👍", "FooTest.java", "test.java", "हिन्दी", "nul\x00after", "after", "\xff",
	}
	s, stored := open(t, scratch(t)), finished(texts...)
	write(t, s, stored)
	for _, text := range texts {
		params := protocol.SearchParams{Words: text}
		filter := must(search.New(params))
		var want []int64
		for _, m := range listed(s, 0) {
			if filter.Fits(m.Describe()) {
				want = append(want, m.Seq)
			}
		}
		t.Run(text, func(t *testing.T) { wantMessages(t, found(s, params), want...) })
	}
	if _, err := s.Answer(engine.SearchMessages{For: protocol.SearchParams{Words: `"*"`}}); err == nil {
		t.Error("punctuation was searched for")
	}
}

func segments(s *Store) string {
	return must(first(query(s, scanOne[string], `SELECT group_concat(hex(block)) FROM words_data`)))
}

func TestASendDoesNotWaitForTheIndex(t *testing.T) {
	s, sent := open(t, scratch(t)), finished("first", "second")
	empty := segments(s)
	sent.Messages[0].Open, sent.Messages[1].Open = true, true
	if write(t, s, sent); segments(s) != empty {
		t.Error("an open message was indexed")
	}
	sent.Messages[0].Open = false
	write(t, s, engine.Write{Messages: sent.Messages})
	wantMessages(t, found(s, protocol.SearchParams{Words: "first"}), 1)
	wantMessages(t, found(s, protocol.SearchParams{Words: "second"}), 2)
}

func TestTheIndexFollowsAMessage(t *testing.T) {
	s := withSample(t, scratch(t))
	m := sample().Messages[1]
	only := []*mailbox.Message{m}

	m.Turn = &protocol.Turn{Reply: "nul\x00 answer"}
	write(t, s, engine.Write{Messages: only})
	wantMessages(t, found(s, protocol.SearchParams{Words: "then answer"}), 2)

	before := segments(s)
	m.Rev++
	if write(t, s, engine.Write{Messages: only}); segments(s) != before {
		t.Error("a change of state was indexed")
	}

	m.Turn.Error = "overloaded"
	write(t, s, engine.Write{Messages: only})
	wantMessages(t, found(s, protocol.SearchParams{Words: "overloaded"}), 2)

	m.To = core.Party{Pane: "p:2", Name: "réviseur"}
	write(t, s, engine.Write{Messages: only})
	wantMessages(t, found(s, protocol.SearchParams{To: "réviseur"}), 2, 1)

	m.Body = "Reworded."
	write(t, s, engine.Write{Messages: only, Bodies: only})
	wantMessages(t, found(s, protocol.SearchParams{Words: "reworded"}), 2)
	wantMessages(t, found(s, protocol.SearchParams{Words: "then"}))
}

func TestAPaneIsFoundByItsLastName(t *testing.T) {
	s := withSample(t, scratch(t))
	panes := sample().Panes
	panes[0].Name, panes[0].Closed = "Chief", true
	write(t, s, engine.Write{Panes: panes})
	wantMessages(t, found(s, protocol.SearchParams{To: "chief"}), 4, 3, 2)
	wantMessages(t, found(s, protocol.SearchParams{To: "lead"}))
}

func TestSinceOutlastsAClockThatWasSetBack(t *testing.T) {
	s, stored := open(t, scratch(t)), finished("a", "b", "c", "d")
	stored.Messages[1].CreatedAt, stored.Messages[3].CreatedAt = at.Add(2*time.Hour), at.Add(time.Hour)
	write(t, s, stored)
	wantMessages(t, found(s, protocol.SearchParams{Since: at.Add(time.Hour)}), 4, 2)
}

func TestAClearedMessageIsFoundUntilItIsErased(t *testing.T) {
	s := withSample(t, scratch(t))
	must(s.clearFinished(engine.ClearFinished{Batch: 1}))
	wantMessages(t, found(s, protocol.SearchParams{Words: "stop"}), 4)
	must(s.erase(engine.Erase{IDs: []string{"m4aaaaaa"}}))
	wantMessages(t, found(s, protocol.SearchParams{Words: "stop"}))
	wantMessages(t, found(s, protocol.SearchParams{Since: at}), 3, 2, 1)
}

func TestErasedWordsLeaveTheIndex(t *testing.T) {
	// The index stores a word without what it shares with the one before, and the
	// start of each page's first word again. These fill pages, and differ early.
	var secrets []string
	for n := range 2000 {
		secrets = append(secrets, fmt.Sprintf("ЖЖЖ%dSECRET", n))
	}
	path := scratch(t)
	s := open(t, path)
	write(t, s, finished("kept", strings.Join(secrets, " "), "ЮЮЮ"))
	onDisk := func(text string) (found bool) {
		for _, file := range must(os.ReadDir(filepath.Dir(path))) {
			found = found || bytes.Contains(must(os.ReadFile(filepath.Join(filepath.Dir(path), file.Name()))), []byte(text))
		}
		return found
	}
	// The second erasure finds the index in one segment, which might pass for merged.
	for i, folded := range [][]string{{"жжж", "secret"}, {"ююю"}} {
		for _, want := range []bool{true, false} {
			for _, text := range folded {
				if onDisk(text) != want {
					t.Errorf("%s is on the disk: %v", text, !want)
				}
			}
			must(s.erase(engine.Erase{IDs: []string{fmt.Sprint("m", i+2)}}))
			must(s.Answer(engine.Compact{}))
		}
	}
	wantMessages(t, found(s, protocol.SearchParams{Words: "kept"}), 1)
}
