package classify_test

import (
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

const (
	patience = 3 * time.Second
	id       = "m7k2q9"
	text     = "[Wilco MSG] from: builder id: " + id + "\nRun the tests, and say which fail. "
	other    = "[Wilco MSG] from: builder id: m00000\nSomething else. "

	idle, working = protocol.ActivityIdle, protocol.ActivityWorking
)

// A story is what happens to one message after it is pasted.
type story struct {
	now     time.Time
	input   classify.Input
	witness *classify.Witness
	trail   *classify.Trail
}

func newStory() *story {
	s := &story{now: time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)}
	s.witness = classify.NewWitness(s.now, classify.Traits{Title: "Agent", RecordsQueue: true})
	s.shows(idle, "")
	s.trail = s.witness.Typed(id, text)
	return s
}

func (s *story) sees(view classify.View) *story {
	view.Composer.Visible, view.Composer.Focused = true, true
	s.witness.See(s.now, view, s.input)
	return s.waits(0)
}

func (s *story) shows(activity protocol.Activity, composer string, mentions ...classify.Mention) *story {
	return s.sees(classify.View{Activity: activity, Composer: classify.Composer{Text: composer}, Mentions: mentions})
}

func (s *story) submitted(then protocol.Activity) *story { return s.shows(idle, text).shows(then, "") }

func (s *story) records(kind classify.FactKind, text string) *story {
	s.witness.Hear(s.now, classify.Fact{Kind: kind, Source: protocol.SourceTranscript, Text: text, Detail: string(kind)})
	return s.waits(0)
}

func (s *story) personTypes() *story {
	s.input.Keys++
	return s
}

func (s *story) exits() *story {
	s.witness.Exited(s.now)
	return s
}

func (s *story) waits(d time.Duration) *story {
	s.now = s.now.Add(d)
	s.witness.Review(&classify.Clock{Now: s.now}, patience)
	return s
}

func (s *story) verdict() classify.Verdict {
	return s.witness.Judge(&classify.Clock{Now: s.now}, patience, s.trail)
}

func TestVerdicts(t *testing.T) {
	for _, test := range []struct {
		name    string
		story   *story
		state   protocol.DeliveryState
		summary string
		lost    protocol.Reason
	}{
		{name: "on record as taken", story: newStory().submitted(working).records(classify.Taken, text),
			state: protocol.ReceivedAndStarted, summary: "took it into a turn"},
		{name: "answered on screen", story: newStory().submitted(working).shows(working, "", classify.Mention{ID: id, Place: classify.Answered}),
			state: protocol.ReceivedAndStarted},
		{name: "taken after a person's edit", story: newStory().submitted(working).personTypes().shows(working, "").records(classify.Taken, text[:50]),
			state: protocol.ReceivedAndStarted, summary: "differs from what was sent"},
		{name: "late evidence", story: newStory().submitted(idle).waits(time.Hour).records(classify.Taken, text),
			state: protocol.ReceivedAndStarted},

		{name: "work that names nothing", story: newStory().submitted(working).waits(patience), state: protocol.Unknown},
		{name: "work on another message", story: newStory().submitted(working).records(classify.Taken, other).waits(patience),
			state: protocol.Unknown},
		{name: "quoted in another message", story: newStory().submitted(working).records(classify.Taken, other+"\n> "+text).waits(patience),
			state: protocol.Unknown},
		{name: "cut short by the agent", story: newStory().submitted(working).records(classify.Taken, text[:50]),
			state: protocol.Unknown, summary: "only part"},
		{name: "never echoed", story: newStory().shows(idle, ""), state: protocol.Unknown, summary: "never seen"},

		{name: "while hooks run", story: newStory().submitted(working).records(classify.Submitted, text).waits(time.Hour),
			state: protocol.ReceivedNotStarted},
		{name: "in the history with no output", story: newStory().submitted(working).shows(working, "", classify.Mention{ID: id}).waits(time.Hour),
			state: protocol.ReceivedNotStarted},
		{name: "blocked by a hook", story: newStory().submitted(working).records(classify.Submitted, text).shows(idle, "").waits(patience),
			state: protocol.Unknown, summary: "no record of a turn"},

		{name: "in the agent's queue", story: newStory().submitted(working).records(classify.Enqueued, "mine").records(classify.Enqueued, text),
			state: protocol.QueuedBehind, summary: "queue, 1 ahead"},
		{name: "in a queue that is partly in view", story: newStory().submitted(working).shows(working, "", classify.Mention{ID: id, Place: classify.InBacklog, Ahead: 2}),
			state: protocol.QueuedBehind, summary: "at least 2 ahead"},
		{name: "queued, with an earlier turn's output below it", story: newStory().submitted(working).records(classify.Enqueued, text).
			shows(working, "", classify.Mention{ID: id, Place: classify.Answered}),
			state: protocol.QueuedBehind},

		{name: "in the composer", story: newStory().shows(idle, strings.ReplaceAll(text, " ", "\n  ")),
			state: protocol.NeedsEnter, summary: "not submitted"},
		{name: "among other text", story: newStory().personTypes().shows(idle, text+"and more"),
			state: protocol.NeedsEnter, summary: "not as it was sent"},
		{name: "put back by an interrupt", story: newStory().submitted(working).records(classify.Taken, text).shows(idle, text),
			state: protocol.NeedsEnter, summary: "put it back"},
		{name: "recalled from history after its reply", story: newStory().submitted(working).records(classify.Taken, text).
			records(classify.Replied, "All pass.").shows(idle, text),
			state: protocol.ReceivedAndStarted},

		{name: "gone just now", story: newStory().submitted(idle).waits(patience - 1), state: protocol.ReceivedNotStarted},
		{name: "gone without trace", story: newStory().submitted(idle).waits(patience), state: protocol.Idle},
		{name: "erased by the person", story: newStory().shows(idle, text).personTypes().shows(idle, "").waits(patience),
			state: protocol.Unknown, lost: protocol.ReasonCleared},
		{name: "in the composer at the agent's end", story: newStory().shows(idle, text).exits(),
			state: protocol.Unknown, lost: protocol.ReasonPaneClosed},
		{name: "submitted at the agent's end", story: newStory().submitted(working).exits(), state: protocol.Unknown},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := test.story.verdict()
			if got.Delivery.State != test.state || !strings.Contains(got.Delivery.Summary, test.summary) || got.Lost != test.lost {
				t.Errorf("got %s, %q, lost %q\nwant %s, %q, lost %q", got.Delivery.State, got.Delivery.Summary, got.Lost, test.state, test.summary, test.lost)
			}
		})
	}
}

// Enter is pressed only on a message that is alone, so a doubt must come out as "not alone".
func TestAloneInTheComposer(t *testing.T) {
	const standIn = "[Pasted text #1]"
	collapsed := classify.View{Composer: classify.Composer{Text: standIn, Collapsed: 1, OnlyCollapsed: true}}
	clipped := func(text string) classify.View {
		return classify.View{Composer: classify.Composer{Text: text, Clipped: true}}
	}
	for _, test := range []struct {
		name  string
		story *story
		alone bool
	}{
		{"whole", newStory().shows(idle, text), true},
		{"half echoed", newStory().shows(idle, text[:50]), false},
		{"after a draft", newStory().shows(idle, "my draft "+text), false},
		{"as a stand-in", newStory().sees(collapsed), true},
		{"a stand-in that may be the person's paste", newStory().personTypes().sees(collapsed), false},
		{"a stand-in and more", newStory().sees(collapsed).shows(idle, standIn+" and more"), false},
		{"its end in a clipped composer", newStory().sees(clipped(text[50:])), true},
		{"clipped, after the person's keys", newStory().personTypes().sees(clipped(text[50:])), false},
		{"clipped, with another end", newStory().sees(clipped(text[50:] + "x")), false},
	} {
		if got := test.story.trail.Alone(); got != test.alone {
			t.Errorf("%s: alone is %v", test.name, got)
		}
	}
}

func TestHowATurnEnds(t *testing.T) {
	started := func() *story { return newStory().submitted(working).records(classify.Taken, text) }
	lateRecords := func() *story {
		return newStory().submitted(working).shows(working, "", classify.Mention{ID: id, Place: classify.Answered}).
			records(classify.Taken, other).records(classify.Replied, "To the other.")
	}
	lateHook := started()
	lateHook.witness.Hear(lateHook.now, classify.Fact{Kind: classify.TurnEnded, Source: protocol.SourceHook})

	for _, test := range []struct {
		name    string
		story   *story
		outcome protocol.Outcome
		reply   string
	}{
		{"on record", started().records(classify.Replied, "One.").records(classify.Replied, "Two.").records(classify.TurnEnded, ""), protocol.OutcomeEnded, "Two."},
		{"only on screen", started().shows(idle, "").waits(patience), protocol.OutcomeEnded, ""},
		{"in an error", started().sees(classify.View{Activity: idle, Outcome: protocol.OutcomeError}).waits(patience), protocol.OutcomeError, ""},
		{"with the agent", started().exits(), protocol.OutcomeInterrupted, ""},
		{"not by a moment's rest", started().shows(idle, "").shows(working, "").waits(patience), "", ""},
		{"not by a hook that may be the last turn's", lateHook, "", ""},
		{"not by the late record of an earlier turn", lateRecords().records(classify.TurnEnded, ""), "", ""},
		{"without an earlier turn's reply", lateRecords().shows(idle, "").waits(patience), protocol.OutcomeEnded, ""},
	} {
		var got protocol.Turn
		if turn := test.story.verdict().Turn; turn != nil {
			got = *turn
		}
		if got.Outcome != test.outcome || got.Reply != test.reply {
			t.Errorf("%s: got %q with %q, want %q with %q", test.name, got.Outcome, got.Reply, test.outcome, test.reply)
		}
	}
}

func TestAWaitForEvidenceAsksToBeWoken(t *testing.T) {
	s := newStory().submitted(idle).waits(time.Second)
	clock := classify.Clock{Now: s.now}
	s.witness.Judge(&clock, patience, s.trail)
	if got, want := clock.Wake.Sub(s.now), patience-time.Second; got != want {
		t.Errorf("woken after %v, want %v", got, want)
	}
}

func TestPresent(t *testing.T) {
	for _, test := range []struct {
		name string
		view classify.View
		want protocol.DeliveryState
	}{
		{"at its prompt", classify.View{Activity: idle}, protocol.Idle},
		{"with text left", classify.View{Activity: idle, Composer: classify.Composer{Text: "draft"}}, protocol.NeedsEnter},
		{"at work", classify.View{Activity: working}, protocol.ReceivedAndStarted},
		{"running hooks", classify.View{Activity: working, Preparing: true}, protocol.ReceivedNotStarted},
		{"with a queue", classify.View{Activity: working, Backlog: classify.Backlog{Depth: 2}}, protocol.QueuedBehind},
		{"on a dialog", classify.View{Activity: protocol.ActivityBlocked, Dialog: classify.Permission}, protocol.Unknown},
		{"on a strange screen", classify.View{Activity: protocol.ActivityUnknown}, protocol.Unknown},
	} {
		if got := classify.Present(test.view, classify.Traits{}); got.State != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got.State, test.want)
		}
	}
}

func TestALowerBoundIsNeverGivenAsADepth(t *testing.T) {
	got := classify.Present(classify.View{Activity: working, Backlog: classify.Backlog{Depth: 3}}, classify.Traits{})
	if got.QueueDepth != nil || got.QueueDepthAtLeast != 3 {
		t.Errorf("depth %v, at least %d", got.QueueDepth, got.QueueDepthAtLeast)
	}
}
