package evidence_test

import (
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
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
	input   evidence.Input
	agent   *evidence.Agent
	message *evidence.Message
}

func newStory() *story { return newStoryOf(evidence.Traits{Title: "Agent", RecordsQueue: true}) }

func newStoryOf(traits evidence.Traits) *story {
	s := &story{now: time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)}
	s.agent = evidence.NewAgent(s.now, traits)
	s.shows(idle, "")
	s.message = s.agent.Typed(id, evidence.Text{Given: text})
	return s
}

func (s *story) sees(view evidence.View) *story {
	view.Composer.Visible, view.Composer.Focused = true, true
	s.agent.See(s.now, view, s.input)
	return s.waits(0)
}

func (s *story) shows(activity protocol.Activity, composer string, mentions ...evidence.Mention) *story {
	return s.sees(evidence.View{Activity: activity, Composer: evidence.Composer{Text: composer}, Mentions: mentions})
}

func (s *story) submitted(then protocol.Activity) *story { return s.shows(idle, text).shows(then, "") }

func (s *story) records(kind evidence.FactKind, text string) *story {
	s.agent.Hear(s.now, evidence.Fact{Kind: kind, Source: protocol.SourceTranscript, Text: text, Detail: string(kind)})
	return s.waits(0)
}

func (s *story) personTypes() *story {
	s.input.Keys++
	return s
}

func (s *story) clears() *story {
	s.message.Clearing()
	return s
}

func (s *story) exits() *story {
	s.agent.Exited(s.now)
	return s
}

func (s *story) waits(d time.Duration) *story {
	s.now = s.now.Add(d)
	s.agent.Review(&core.Clock{Now: s.now}, patience)
	return s
}

func (s *story) verdict() evidence.Verdict {
	return s.agent.Judge(&core.Clock{Now: s.now}, patience, s.message)
}

func TestVerdicts(t *testing.T) {
	for _, test := range []struct {
		name    string
		story   *story
		state   protocol.DeliveryState
		summary string
		lost    protocol.Reason
	}{
		{name: "on record as taken", story: newStory().submitted(working).records(evidence.Taken, text),
			state: protocol.ReceivedAndStarted, summary: "took it into a turn"},
		{name: "answered on screen", story: newStory().submitted(working).shows(working, "", evidence.Mention{ID: id, Position: evidence.Answered}),
			state: protocol.ReceivedAndStarted},
		{name: "taken after a person's edit", story: newStory().submitted(working).personTypes().shows(working, "").records(evidence.Taken, text[:50]),
			state: protocol.ReceivedAndStarted, summary: "differs from what was sent"},
		{name: "late evidence", story: newStory().submitted(idle).waits(time.Hour).records(evidence.Taken, text),
			state: protocol.ReceivedAndStarted},

		{name: "work that names nothing", story: newStory().submitted(working).waits(patience), state: protocol.Unknown},
		{name: "work on another message", story: newStory().submitted(working).records(evidence.Taken, other).waits(patience),
			state: protocol.Unknown},
		{name: "quoted in another message", story: newStory().submitted(working).records(evidence.Taken, other+"\n> "+text).waits(patience),
			state: protocol.Unknown},
		{name: "cut short by the agent", story: newStory().submitted(working).records(evidence.Taken, text[:50]),
			state: protocol.Unknown, summary: "only part"},
		{name: "never echoed", story: newStory().shows(idle, ""), state: protocol.Unknown, summary: "never seen"},

		{name: "while hooks run", story: newStory().submitted(working).records(evidence.Submitted, text).waits(time.Hour),
			state: protocol.ReceivedNotStarted},
		{name: "in the history with no output", story: newStory().submitted(working).shows(working, "", evidence.Mention{ID: id}).waits(time.Hour),
			state: protocol.ReceivedNotStarted},
		{name: "blocked by a hook", story: newStory().submitted(working).records(evidence.Submitted, text).shows(idle, "").waits(patience),
			state: protocol.Unknown, summary: "no record of a turn"},

		{name: "in the agent's queue", story: newStory().submitted(working).records(evidence.Enqueued, "mine").records(evidence.Enqueued, text),
			state: protocol.QueuedBehind, summary: "queue, 1 ahead"},
		{name: "in a queue that is partly in view", story: newStory().submitted(working).shows(working, "", evidence.Mention{ID: id, Position: evidence.InBacklog, Ahead: 2}),
			state: protocol.QueuedBehind, summary: "at least 2 ahead"},
		{name: "queued, with an earlier turn's output below it", story: newStory().submitted(working).records(evidence.Enqueued, text).
			shows(working, "", evidence.Mention{ID: id, Position: evidence.Answered}),
			state: protocol.QueuedBehind},

		{name: "in the composer", story: newStory().shows(idle, strings.ReplaceAll(text, " ", "\n  ")),
			state: protocol.NeedsEnter, summary: "not submitted"},
		{name: "among other text", story: newStory().personTypes().shows(idle, text+"and more"),
			state: protocol.NeedsEnter, summary: "not as it was sent"},
		{name: "put back by an interrupt", story: newStory().submitted(working).records(evidence.Taken, text).shows(idle, text),
			state: protocol.NeedsEnter, summary: "put it back"},
		{name: "put back by an interrupt that outran the record", story: newStory().submitted(working).shows(working, "", evidence.Mention{ID: id}).
			personTypes().shows(idle, text),
			state: protocol.NeedsEnter, summary: "may have heard it"},
		{name: "put back by an interrupt that outran the screen too", story: newStory().submitted(idle).personTypes().shows(idle, text),
			state: protocol.NeedsEnter, summary: "may have heard it"},
		{name: "put back from the agent's queue", story: newStory().submitted(working).
			shows(working, "", evidence.Mention{ID: id, Position: evidence.InBacklog}).personTypes().shows(idle, text),
			state: protocol.NeedsEnter, summary: "put it back in the composer."},
		{name: "put back by a hook", story: newStory().submitted(working).shows(working, "", evidence.Mention{ID: id}).shows(idle, text),
			state: protocol.NeedsEnter, summary: "put it back in the composer."},
		{name: "recalled from history after its reply", story: newStory().submitted(working).records(evidence.Taken, text).
			records(evidence.Replied, "All pass.").shows(idle, text),
			state: protocol.ReceivedAndStarted},

		{name: "with a plugin", story: newStory().submitted(idle).records(evidence.Intercepted, text).waits(time.Hour),
			state: protocol.ReceivedNotStarted},
		{name: "past the plugins of an agent that is slow to begin", story: newStory().submitted(idle).records(evidence.Intercepted, text).
			records(evidence.Submitted, text).waits(time.Hour),
			state: protocol.ReceivedNotStarted},
		{name: "lost by a plugin", story: newStory().submitted(idle).records(evidence.Intercepted, text).records(evidence.Released, text).waits(patience),
			state: protocol.Idle},
		{name: "cleared but for a part of its header", story: newStory().personTypes().shows(idle, text).clears().shows(idle, text[:30]),
			state: protocol.NeedsEnter, summary: "not as it was sent"},
		{name: "cleared after a long while", story: newStory().shows(idle, text).clears().waits(time.Hour).shows(idle, "").waits(patience),
			state: protocol.Unknown, lost: protocol.ReasonCleared},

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

func TestAPromptThatWaitedOutOfSightDiesUnheard(t *testing.T) {
	behindATurn := func() *story {
		s := newStory().records(evidence.Taken, other).waits(patience).shows(working, text)
		s.message.Entering(s.now)
		return s.shows(working, "").waits(patience)
	}
	if !behindATurn().exits().records(evidence.Complete, "").verdict().Gone {
		t.Error("it may have been heard, though the turn before it never ended")
	}
	if behindATurn().records(evidence.TurnEnded, "").records(evidence.Taken, other).exits().records(evidence.Complete, "").verdict().Gone {
		t.Error("it is gone, though the agent has gone on from that turn")
	}
	for missed, gone := range map[string]bool{"": false, id: false, "m00000": true} {
		if got := behindATurn().records(evidence.Missed, missed).records(evidence.Complete, "").exits().verdict().Gone; got != gone {
			t.Errorf("with the record of %q missed, gone is %t", missed, got)
		}
	}
}

func TestAPromptThatIsPutBackLongAfterItsEndIsStillTheMessage(t *testing.T) {
	stopped := evidence.View{Activity: idle, Outcome: protocol.OutcomeInterrupted}
	interrupted := func() *story {
		s := newStoryOf(evidence.Traits{Title: "Agent", PutsBack: true}).submitted(working).records(evidence.Taken, text)
		return s.personTypes().shows(working, "").records(evidence.TurnEnded, "").waits(time.Minute).sees(stopped)
	}
	back := stopped
	back.Composer.Text = text
	if v := interrupted().waits(time.Second).sees(back).verdict(); v.Delivery.State != protocol.NeedsEnter {
		t.Errorf("back in the composer, it is %s", v.Delivery.State)
	}
	if v := interrupted().waits(patience).verdict(); v.Turn == nil || v.Turn.Outcome != protocol.OutcomeInterrupted {
		t.Errorf("if it does not come back, its turn is %+v", v.Turn)
	}
}

// Enter is pressed only on a message that is alone, so a doubt must come out as "not alone".
func TestAloneInTheComposer(t *testing.T) {
	const standIn = "[Pasted text #1]"
	collapsed := evidence.View{Composer: evidence.Composer{Text: standIn, Collapsed: 1, OnlyCollapsed: true}}
	clipped := func(text string) evidence.View {
		return evidence.View{Composer: evidence.Composer{Text: text, Clipped: true}}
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
		if got := test.story.message.Alone(); got != test.alone {
			t.Errorf("%s: alone is %v", test.name, got)
		}
	}
}

func TestHowATurnEnds(t *testing.T) {
	started := func() *story { return newStory().submitted(working).records(evidence.Taken, text) }
	lateRecords := func() *story {
		return newStory().submitted(working).shows(working, "", evidence.Mention{ID: id, Position: evidence.Answered}).
			records(evidence.Taken, other).records(evidence.Replied, "To the other.")
	}
	lateHook := started()
	lateHook.agent.Hear(lateHook.now, evidence.Fact{Kind: evidence.TurnEnded, Source: protocol.SourceHook})

	for _, test := range []struct {
		name    string
		story   *story
		outcome protocol.Outcome
		reply   string
	}{
		{"on record", started().records(evidence.Replied, "One.").records(evidence.Replied, "Two.").records(evidence.TurnEnded, ""), protocol.OutcomeEnded, "Two."},
		{"only on screen", started().shows(idle, "").waits(patience), protocol.OutcomeEnded, ""},
		{"in an error", started().sees(evidence.View{Activity: idle, Outcome: protocol.OutcomeError}).waits(patience), protocol.OutcomeError, ""},
		{"with the agent", started().exits(), protocol.OutcomeInterrupted, ""},
		{"not by a moment's rest", started().shows(idle, "").shows(working, "").waits(patience), "", ""},
		{"not by a hook that may be the last turn's", lateHook, "", ""},
		{"not by the late record of an earlier turn", lateRecords().records(evidence.TurnEnded, ""), "", ""},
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
	clock := core.Clock{Now: s.now}
	s.agent.Judge(&clock, patience, s.message)
	if got, want := clock.Wake.Sub(s.now), patience-time.Second; got != want {
		t.Errorf("woken after %v, want %v", got, want)
	}
}

func TestPresent(t *testing.T) {
	for _, test := range []struct {
		name string
		view evidence.View
		want protocol.DeliveryState
	}{
		{"at its prompt", evidence.View{Activity: idle}, protocol.Idle},
		{"with text left", evidence.View{Activity: idle, Composer: evidence.Composer{Text: "draft"}}, protocol.NeedsEnter},
		{"at work", evidence.View{Activity: working}, protocol.ReceivedAndStarted},
		{"running hooks", evidence.View{Activity: working, Preparing: true}, protocol.ReceivedNotStarted},
		{"with a queue", evidence.View{Activity: working, Backlog: evidence.Backlog{Depth: 2}}, protocol.QueuedBehind},
		{"on a dialog", evidence.View{Activity: protocol.ActivityBlocked, Dialog: evidence.Permission}, protocol.Unknown},
		{"on a strange screen", evidence.View{Activity: protocol.ActivityUnknown}, protocol.Unknown},
	} {
		if got := evidence.Present(test.view, evidence.Traits{}); got.State != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got.State, test.want)
		}
	}
}

func TestALowerBoundIsNeverGivenAsADepth(t *testing.T) {
	got := evidence.Present(evidence.View{Activity: working, Backlog: evidence.Backlog{Depth: 3}}, evidence.Traits{})
	if got.QueueDepth != nil || got.QueueDepthAtLeast != 3 {
		t.Errorf("depth %v, at least %d", got.QueueDepth, got.QueueDepthAtLeast)
	}
}

func TestARequestThatGoesOnFailingIsTrouble(t *testing.T) {
	s := newStory().submitted(working).records(evidence.Taken, text)
	expect := func(when, want string) {
		t.Helper()
		if got, _ := s.agent.Trouble(&core.Clock{Now: s.now}); got != want {
			t.Fatalf("%s: got %q, want %q", when, got, want)
		}
	}
	retrying := evidence.View{Activity: working, Error: "429"}
	s.sees(retrying).waits(2*time.Second).shows(working, "").waits(4 * time.Second)
	expect("after a brief one", "")
	s.waits(time.Minute).sees(retrying).waits(4 * time.Second)
	expect("as another begins", "")
	s.waits(time.Second)
	expect("when it lasts", "429")
	s.shows(working, "").waits(time.Second)
	expect("during the next attempt", "429")
	s.waits(5 * time.Second)
	expect("once that has got through", "")

	s.records(evidence.Failed, "quota").shows(idle, "")
	expect("at rest with no reply, and no error in view", "quota")
}

func TestAStartedMessageThatIsDrawnLikeAQueuedOneIsNotCounted(t *testing.T) {
	s := newStory().submitted(working).records(evidence.Taken, text).records(evidence.Enqueued, other)
	s.sees(evidence.View{Activity: working, Backlog: evidence.Backlog{Depth: 2}, Mentions: []evidence.Mention{{ID: id, Position: evidence.InBacklog}}})
	if got := s.agent.Present(false, false).Delivery; got.QueueDepth == nil || *got.QueueDepth != 1 {
		t.Errorf("got %q, want one prompt", got.Summary)
	}
}
