package store

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

// sample uses every field of format 1. It is what each fixture holds, so it never changes.
func sample() Batch {
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	return Batch{
		Paused: new(true),
		Key:    &Key{Sender: "lead", Key: "nightly", Messages: []string{"m1aaaaaa", "m2aaaaaa"}},
		Messages: []*queue.Message{
			{
				ID: "m1aaaaaa", Seq: 1, From: "lead", To: "réviseur", Body: "Read 設計.md\n\x00\x1b 👀", Rev: 4, CreatedAt: at,
				Task: "t1", Now: true, Hops: 2, Status: protocol.StatusSent, Rule: "On record.",
				Delivery: &protocol.Delivery{
					State: protocol.ReceivedAndStarted, Summary: "Taken.", Advice: "Wait.",
					Evidence: []protocol.Evidence{{Source: protocol.SourceTranscript, At: at, Detail: "user"}},
				},
				Turn:     &protocol.Turn{EndedAt: at, Outcome: protocol.OutcomeEnded, Reply: "Read."},
				Timeline: []protocol.Change{{At: at, State: "queued", Detail: "Accepted."}, {At: at, State: "turn ended"}},
			},
			{
				ID: "m2aaaaaa", Seq: 2, From: "api/builder", To: "lead", Body: "And then?", Open: true, Rev: 2, CreatedAt: at,
				ReplyTo: "m1aaaaaa", Thread: "m1aaaaaa", NoSubmit: true, Noticed: protocol.HoldComposer, Status: protocol.StatusQueued,
				Wait:   queue.Wait{Hold: protocol.HoldComposer, Detail: "a draft", Ahead: 1, Remedy: protocol.ActionSetDraftAside},
				Remote: &queue.Remote{Workspace: "/src/api", Pane: "builder", Inbound: true, Rev: 1, Cancelling: true, Expires: at},
			},
			{
				ID: "m3aaaaaa", Seq: 3, From: "wilco", To: "lead", Body: "Still queued.", Open: true, Rev: 3, CreatedAt: at,
				Notice: protocol.NoticeStillHeld, About: "m2aaaaaa", Status: protocol.StatusSent,
				Delivery: &protocol.Delivery{State: protocol.QueuedBehind, QueueDepth: new(2), QueueDepthAtLeast: 1},
			},
			{
				ID: "m4aaaaaa", Seq: 4, From: "user", To: "lead", Body: "Stop.", Rev: 2, CreatedAt: at,
				Resent: true, Status: protocol.StatusFailed, Reason: protocol.ReasonCleared, Detail: "It was discarded.",
			},
		},
		Tasks: []*Task{{
			Seq: 1, Creator: "lead", Assignee: "réviseur", Title: "Review", Details: "All of it.", State: protocol.TaskBlocked,
			CreatedAt: at, Message: "m1aaaaaa",
			History: []protocol.TaskEntry{{At: at, By: "réviseur", State: protocol.TaskBlocked, Assignee: "réviseur", Note: "No access."}},
		}},
		Panes: []*Pane{
			{
				ID: "p:1", Name: "lead", Agent: "shell", Cwd: "/src/web", Args: []string{"-l"}, CreatedAt: at,
				Front: "claude", Conversation: "c-1", PID: 4242, Started: 99, Draft: "half a\nthought",
			},
			{ID: "p:2", Name: "réviseur", Agent: "codex", Cwd: "/src/web", CreatedAt: at, AfterMessage: 1, EndedAt: at, ExitCode: 3},
		},
	}
}

// wantSample reads everything back, and compares it with the sample.
func wantSample(t *testing.T, s *Store) {
	t.Helper()
	want := sample()
	got := Batch{
		Paused: new(must(s.Paused())),
		Key:    must(s.Key(want.Key.Sender, want.Key.Key)),
		Tasks:  must(s.Tasks(math.MaxInt64, false, 10)),
		Panes:  must(s.Panes()),
	}
	for _, msg := range want.Messages {
		got.Messages = append(got.Messages, must(s.Message(msg.ID)))
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(queue.Message{}, queue.Remote{})); diff != "" {
		t.Errorf("-written +read:\n%s", diff)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
