package store

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

var at = time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)

// sample uses every field of format 1. It is what each fixture holds, so it never changes.
func sample() engine.Write {
	lead, reviewer := core.Party{Pane: "p:1", Name: "lead"}, core.Party{Pane: "p:2", Name: "réviseur"}
	messages := []*mailbox.Message{
		{
			// Its target is older than the pane that has the name now.
			ID: "m1aaaaaa", Seq: 1, From: lead, To: core.Party{Pane: "p:closed:réviseur", Name: "réviseur"},
			Body: "Read 設計.md\n\x00\x1b 👀", Rev: 4, CreatedAt: at,
			Task: "t1", Now: true, Hops: 2, Status: protocol.StatusSent, Rule: "On record.",
			Delivery: &protocol.Delivery{
				State: protocol.ReceivedAndStarted, Summary: "Taken.", Advice: "Wait.",
				Evidence: []protocol.Evidence{{Source: protocol.SourceTranscript, At: at, Detail: "user"}},
			},
			Turn:     &protocol.Turn{EndedAt: at, Outcome: protocol.OutcomeEnded, Reply: "Read."},
			Timeline: []protocol.Change{{At: at, State: "queued", Detail: "Accepted."}, {At: at, State: "turn ended"}},
		},
		{
			ID: "m2aaaaaa", Seq: 2, From: core.Party{Window: "/src/api", Name: "api/builder"}, To: lead, Body: "And then?", Open: true, Rev: 2, CreatedAt: at,
			ReplyTo: "m1aaaaaa", Thread: "m1aaaaaa", NoSubmit: true, Noticed: protocol.HoldComposer, Status: protocol.StatusQueued,
			Wait: mailbox.Wait{Hold: protocol.HoldComposer, Detail: "a draft", Ahead: 1, Remedy: protocol.ActionSetDraftAside},
			Link: mailbox.Link{Reported: 1, Cancelling: true, Expires: at},
		},
		{
			ID: "m3aaaaaa", Seq: 3, From: core.Wilco, To: lead, Body: "Still queued.", Open: true, Rev: 3, CreatedAt: at,
			Notice: protocol.NoticeStillHeld, About: "m2aaaaaa", Status: protocol.StatusSent,
			Delivery: &protocol.Delivery{State: protocol.QueuedBehind, QueueDepth: new(2), QueueDepthAtLeast: 1},
		},
		{
			ID: "m4aaaaaa", Seq: 4, From: core.Person, To: lead, Body: "Stop.", Rev: 2, CreatedAt: at,
			Resent: true, Status: protocol.StatusFailed, Reason: protocol.ReasonCleared, Detail: "It was discarded.",
		},
	}
	return engine.Write{
		Paused:   new(true),
		Key:      &engine.Key{Sender: lead, Key: "nightly", Messages: []string{"m1aaaaaa", "m2aaaaaa"}, Now: true},
		Messages: messages, Bodies: messages,
		Tasks: []*tasks.Task{{
			Seq: 1, Creator: lead, Assignee: reviewer, Title: "Review", Details: "All of it.", State: protocol.TaskBlocked,
			CreatedAt: at, Message: "m1aaaaaa",
			History: []protocol.TaskEntry{{At: at, By: "réviseur", State: protocol.TaskBlocked, Assignee: "réviseur", Note: "No access."}},
		}},
		Panes: []engine.Pane{
			{
				ID: "p:1", Name: "lead", Agent: "shell", Cwd: "/src/web", Args: []string{"-l"}, CreatedAt: at,
				Front: "claude", Conversation: "c-1", PID: 4242, Started: 99, Draft: "half a\nthought", DraftAt: at,
			},
			{ID: "p:2", Name: "réviseur", Agent: "codex", Cwd: "/src/web", CreatedAt: at, EndedAt: at, ExitCode: 3},
		},
	}
}

// wantStored reads everything back, and compares it with what was written.
func wantStored(t *testing.T, s *Store, want engine.Write) {
	t.Helper()
	stored := must(s.Load())
	got := engine.Write{
		Paused: &stored.Paused, Panes: stored.Panes,
		Key: ask[*engine.Key](s, engine.FindKey{Sender: want.Key.Sender, Key: want.Key.Key}),
	}
	for _, task := range want.Tasks {
		got.Tasks = append(got.Tasks, ask[*tasks.Task](s, engine.FindTask{Seq: task.Seq}))
	}
	for _, m := range want.Messages {
		got.Messages = append(got.Messages, ask[*mailbox.Message](s, engine.FindMessage{ID: m.ID}))
	}
	got.Bodies = got.Messages
	// An earlier format has no time for a draft, which gets that of the upgrade.
	for i, p := range got.Panes {
		if time.Since(p.DraftAt).Abs() < time.Hour {
			got.Panes[i].DraftAt = at
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(mailbox.Message{}, engine.Write{})); diff != "" {
		t.Errorf("-written +read:\n%s", diff)
	}
}

func ask[A any](s *Store, question engine.Question) A {
	answer, _ := must(s.Answer(question)).(A)
	return answer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
