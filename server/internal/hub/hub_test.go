package hub

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
)

func TestNamesMatchAsPeopleTypeThem(t *testing.T) {
	w := newWindow(t, "Réviseur", "straße")
	for _, name := range []struct{ typed, want string }{
		{" réviseur ", "Réviseur"}, {"RE\u0301VISEUR", "Réviseur"}, {"STRASSE", "straße"},
	} {
		if msg := must(w.sendAs(person, name.typed, "for "+name.typed)); msg.To != name.want {
			t.Errorf("%q went to %s", name.typed, msg.To)
		}
	}
	_, err := w.sendAs(person, "reviser", "hello")
	w.wantRefusal(err, protocol.CodeNotFound, "Did you mean Réviseur?")
	_, err = w.spawn("RÉVISEUR")
	w.wantRefusal(err, protocol.CodeWrongState, "running already")
	for _, name := range []string{"User", "all", "two words", "a/b", "-flag", "x]"} {
		_, err = w.spawn(name)
		w.wantRefusal(err, protocol.CodeInvalidParams, name)
	}
}

func TestWindowsThatShareAFolderName(t *testing.T) {
	w := newWindow(t)
	w.SetPeers([]protocol.Peer{{Workspace: "/one/api"}, {Workspace: "/two/API"}, {Workspace: "/one/web"}})

	var addresses []string
	for _, peer := range must(w.WindowGet(t.Context(), person, protocol.Empty{})).Peers {
		addresses = append(addresses, peer.Address)
	}
	if want := []string{"/one/api", "/two/API", "web"}; !slices.Equal(addresses, want) {
		t.Errorf("got %v, want %v", addresses, want)
	}
	_, err := w.sendAs(person, "api/lead", "hello")
	w.wantRefusal(err, protocol.CodeAmbiguous, "/one/api, /two/API")
	if msg := must(w.sendAs(person, "/two/API/lead", "hello")); msg.Hold != protocol.HoldRemoteAck {
		t.Errorf("held as %q", msg.Hold)
	}
}

func TestMessagesForAClosedPaneReachNoStranger(t *testing.T) {
	w := newWindow(t, "")
	msg := must(w.sendAs(person, "shell-1", "hello"))
	must(w.PaneClose(t.Context(), person, protocol.CloseParams{Pane: "shell-1"}))

	if pane := must(w.spawn("")); pane.Name != "shell-2" || pane.Waiting != 0 || w.get(msg.ID).Hold != protocol.HoldGone {
		t.Errorf("%s has %d waiting, and the message is held as %s", pane.Name, pane.Waiting, w.get(msg.ID).Hold)
	}
	if pane := must(w.spawn("shell-1")); pane.Waiting != 1 {
		t.Errorf("the pane that returned has %d waiting", pane.Waiting)
	}
}

func TestARestartKeepsTheQueueAndItsKeys(t *testing.T) {
	w := newWindow(t, "lead")
	params := protocol.SendParams{To: "lead", Body: "first", Key: "nightly"}
	first := must(w.MessageSend(t.Context(), person, params))
	second := must(w.sendAs(person, "lead", "second"))
	w.restart()

	if first, second := w.get(first.ID), w.get(second.ID); first.Hold != protocol.HoldGone || second.Hold != protocol.HoldBehind {
		t.Errorf("held as %s and %s", first.Hold, second.Hold)
	}
	must(w.MessageWithdraw(t.Context(), person, protocol.IDParams{ID: first.ID}))
	if again := must(w.MessageSend(t.Context(), person, params)); again.ID != first.ID || !again.Duplicate {
		t.Errorf("the key gave %s, not %s", again.ID, first.ID)
	}
	if third := must(w.sendAs(person, "lead", "third")); third.Seq != 3 {
		t.Errorf("the next message is number %d", third.Seq)
	}
}

func TestABroadcastSkipsShells(t *testing.T) {
	w := newWindow(t, "lead")
	_, err := w.MessageBroadcast(t.Context(), person, protocol.SendParams{Body: "hello"})
	w.wantRefusal(err, protocol.CodeNotFound, "no other agent")
}

func TestRepliesFindTheOtherParty(t *testing.T) {
	w := newWindow(t, "lead", "builder")
	ask := must(w.sendAs(w.as("lead"), "builder", "Build it."))
	answer := must(w.MessageSend(t.Context(), w.as("builder"), protocol.SendParams{ReplyTo: ask.ID, Body: "Built."}))
	more := must(w.MessageSend(t.Context(), w.as("builder"), protocol.SendParams{ReplyTo: answer.ID, Body: "And tested."}))
	for _, msg := range []protocol.Message{answer, more} {
		if msg.To != "lead" || msg.Thread != ask.ID {
			t.Errorf("%q went to %s in thread %s", msg.Body, msg.To, msg.Thread)
		}
	}
	_, err := w.MessageWithdraw(t.Context(), w.as("builder"), protocol.IDParams{ID: ask.ID})
	w.wantRefusal(err, protocol.CodeForbidden, "only its own")
}

func TestATasksCreatorHearsOfEachChangeOnce(t *testing.T) {
	w := newWindow(t, "lead", "builder")
	task := must(w.TaskCreate(t.Context(), w.as("lead"), protocol.TaskCreateParams{Title: "Build", Assign: "builder"}))
	for _, state := range []protocol.TaskState{"In Progress", "blocked", "blocked", "done"} {
		must(w.TaskUpdate(t.Context(), w.as("builder"), protocol.TaskUpdateParams{ID: task.ID, State: state}))
	}
	var told []string
	for _, msg := range must(w.MessageInbox(t.Context(), w.as("lead"), protocol.InboxParams{})) {
		told = append(told, msg.Body)
	}
	if want := []string{"Task t1 (Build) is blocked, says builder.", "Task t1 (Build) is done, says builder."}; !slices.Equal(told, want) {
		t.Errorf("got %q, want %q", told, want)
	}
}

func TestPagesOfTheLargestBodiesFitAFrame(t *testing.T) {
	const sent = 10
	w := newWindow(t, "lead")
	limits := w.Settings().Limits
	for i := range sent {
		must(w.sendAs(person, "lead", fmt.Sprint(i)+strings.Repeat("\x01", limits.BodyBytes-1)))
	}
	listed := 0
	for page := (protocol.MessagePage{Next: sent + 1}); page.Next != 0; {
		page = must(w.MessageList(t.Context(), person, protocol.PageParams{Before: page.Next}))
		if size := len(must(json.Marshal(page))); size > limits.FrameBytes/2 {
			t.Errorf("a page takes %d bytes", size)
		}
		for _, msg := range page.Messages {
			if want := int64(sent - listed); msg.Seq != want {
				t.Fatalf("got message %d, want %d", msg.Seq, want)
			}
			listed++
		}
	}
	if listed != sent {
		t.Errorf("%d were listed", listed)
	}
}

func TestEventsFollowTheSnapshotWithNoGap(t *testing.T) {
	w := newWindow(t, "lead")
	events := make(chan protocol.Event, 100)
	seq := must(w.Subscribe(t.Context(), func(event protocol.Event) { events <- event })).Seq
	msg := must(w.sendAs(person, "lead", "hello"))
	must(w.MessageWithdraw(t.Context(), person, protocol.IDParams{ID: msg.ID}))

	for len(events) > 0 {
		event := <-events
		if seq++; event.Seq != seq {
			t.Fatalf("got event %d, want %d", event.Seq, seq)
		}
		if event.Message != nil && event.Message.Status == protocol.StatusWithdrawn {
			return
		}
	}
	t.Error("the withdrawal was answered before subscribers heard of it")
}

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	w := newWindow(t, "lead")
	_, err := ask(t.Context(), w.Hub, func(time.Time) (int, error) { panic("a bug") })
	w.wantRefusal(err, protocol.CodeInternal, "log")
	if msg := must(w.sendAs(person, "lead", "hello")); msg.Status != protocol.StatusQueued {
		t.Errorf("the next message is %s", msg.Status)
	}
}
