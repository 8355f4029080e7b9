//go:build release

package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

var firstRelease = flag.String("upgrade.from", "", "the `program` of release 0.1, which `npm run release-check` builds")

const agentsOfFirstRelease = "claude codex gemini opencode qwen copilot"

// onFirstRelease opens a window with the first release installed, and returns what installs this one over it.
// The rig has one program, so such a test does not run beside others.
func onFirstRelease(t *testing.T) (w *lab.Window, update func()) {
	t.Helper()
	if *firstRelease == "" {
		t.Fatal("it needs the first release; run `npm run release-check`")
	}
	present := lab.Binary
	t.Cleanup(func() { lab.Binary = present })
	r := lab.NewMachine(t, quick)
	lab.Binary = filepath.Join(r.Scratch, "bin", "wilco")
	install := func(program string) {
		lab.Must(t, exec.Command("install", "-D", program, lab.Binary+".partial").Run())
		lab.Must(t, os.Rename(lab.Binary+".partial", lab.Binary))
	}
	install(*firstRelease)
	w = r.Window("project")
	lab.Contains(t, "the first server", w.Conn.Server().Version, "0.1.")
	return w, func() { install(present) }
}

// restartAs replaces the server from a terminal that has an agent's variables.
func restartAs(a *lab.Agent) lab.Outcome {
	a.T.Helper()
	out := a.Window.With(a.Env...).Run("server", "restart")
	a.Window.Start()
	a.Terminal = nil
	return out
}

// lasting is what no upgrade may change of finished messages and of tasks.
func lasting(w *lab.Window, messages ...protocol.Message) string {
	w.T.Helper()
	var all []any
	for _, m := range messages {
		m = w.Current(m)
		all = append(all, m.ID, m.From, m.To, m.Body, m.ReplyTo, m.Thread, m.CreatedAt, lab.StateOf(m), m.Turn, m.Timeline)
	}
	for _, task := range lab.Ask[[]protocol.Task](w, "task", "list") {
		all = append(all, task.ID, task.Title, task.Details, task.State, task.Creator, task.Assignee, task.History)
	}
	text, err := json.Marshal(all)
	lab.Must(w.T, err)
	return string(text)
}

func savedDraftOf(a *lab.Agent) string {
	a.T.Helper()
	return lab.Ask[protocol.Draft](a.Window, "draft", "show", a.Name).Text
}

func TestFromTheFirstReleaseEveryMessageTaskDraftAndConversationIsKept(t *testing.T) {
	for profile := range strings.FieldsSeq(agentsOfFirstRelease) {
		t.Run(profile, func(t *testing.T) {
			w, update := onFirstRelease(t)
			a := w.Prepare(profile, "builder").SetUp().Launch().Is(protocol.ActivityIdle)
			first := a.Finishes(a.Send("Before the update.", "--key", "once"))
			task := lab.Ask[protocol.Task](w, "task", "create", "Paint the shed", "--details", "Twice.", "--assign", a.Name)
			assignment := a.Finishes(*task.Message)
			w.Output("task", "update", task.ID, "--state", "in_progress", "--note", "One coat is on.")
			w.Output("task", "create", "Buy brushes")

			a.Drafts("a draft set aside")
			w.Output("draft", "aside", a.Name)
			draft := "a draft in the composer\nwith a second line"
			a.Press(lab.Paste(draft))
			a.Shows("a second line")
			withdrawn := w.Do("withdraw", a.Send("Never mind."))
			queued := []protocol.Message{a.Send("Queued first.", "--reply-to", first.ID), a.Send("Queued second.")}
			lab.Await(w, queued[0], protocol.HoldTyping)
			before := lasting(w, first, assignment, withdrawn)

			update()
			lab.Equal(t, "the history, as the new command reads it from the old server", lasting(w, first, assignment, withdrawn), before)
			out := restartAs(a)
			lab.Equal(t, "the exit code after "+out.Stderr, out.Code, 0)
			lab.Equal(t, "the history", lasting(w, first, assignment, withdrawn), before)
			lab.Equal(t, "the drafts", savedDraftOf(a), "a draft set aside\n\n"+draft)
			lab.Contains(t, "what the restart said", out.Stdout, "Resumed builder", "wilco draft restore builder")

			for _, m := range queued {
				a.Finishes(m)
			}
			heardInOrder(a, queued...)
			lab.Equal(t, "the model got the earlier conversation", a.RequestWith(lab.Header(queued[0])).Resumes, true)
			lab.Equal(t, "copies of the first message", a.Heard(lab.Header(first)), 1)
			lab.Equal(t, "drafts that the model heard", a.Heard("a draft"), 0)
			lab.Equal(t, "the message of a key", a.Send("Before the update.", "--key", "once").ID, first.ID)
			lab.Equal(t, "what a search finds", lab.Ask[[]protocol.Message](w, "messages", "--search", "before update")[0].ID, first.ID)

			// The agent has this release's wiring, and its task is still its own.
			turn := a.Work()
			turn.Tool("task_update", arguments{"id": task.ID, "state": "done"})
			turn.End()
			a.Finishes(turn.Message)
			lab.Equal(t, "the task", lab.Ask[protocol.Task](w, "task", "show", task.ID).State, protocol.TaskDone)
			w.Output("draft", "restore", a.Name)
			a.Until("to have its draft back", func(p protocol.Pane) bool { return p.Draft && !p.SavedDraft })
		})
	}
}

func TestFromTheFirstReleaseWhatWasInTheAgentsQueueOrComposerIsHeardOnce(t *testing.T) {
	w, update := onFirstRelease(t)
	a := w.Spawn("claude", "builder")
	turn := a.Work().Streams()
	behind := lab.Await(w, a.Send("In its own queue."), protocol.QueuedBehind)
	stuck := lab.Await(w, a.Send("Left in the composer.", "--no-submit"), protocol.NeedsEnter)

	update()
	lab.Equal(t, "the exit code", restartAs(a).Code, 0)
	a.Starts(behind)
	lab.Equal(t, "copies of the message whose turn was cut", a.Heard(lab.Header(turn.Message)), 1)
	lab.Equal(t, "the end of that turn", w.Ended(turn.Message).Turn.Outcome, protocol.OutcomeInterrupted)
	lab.Await(w, stuck, protocol.NeedsEnter)
	a.Finishes(w.Do("submit", stuck))
}

func TestFromTheFirstReleaseADraftThatCannotBeSavedStopsTheRestart(t *testing.T) {
	w, update := onFirstRelease(t)
	a := w.Spawn("codex", "builder")
	a.Finishes(a.Send("Before the update."))
	pasted := strings.Repeat("a long paste ", 100) + "and its end"
	a.Press(lab.Paste(pasted))
	a.Shows("Pasted Content")

	update()
	pid := a.Pane().PID
	oneLine(t, w.With(a.Env...).Run("server", "restart"), "builder's draft", "wilco server stop")
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	lab.Equal(t, "paused", lab.Call(w, protocol.WindowGet, protocol.Empty{}).Paused, false)
	a.Press(lab.Enter)
	a.PromptWith(pasted)
	a.Is(protocol.ActivityIdle)

	// A pause of the person's own outlasts the upgrade.
	w.Output("pause")
	lab.Equal(t, "the exit code", restartAs(a).Code, 0)
	lab.Await(w, a.Send("After the update."), protocol.HoldPaused)
}

func TestFromTheFirstReleaseAStopSavesADraft(t *testing.T) {
	w, update := onFirstRelease(t)
	a := w.Spawn("codex", "builder")
	first := a.Finishes(a.Send("Before the update."))
	a.Drafts("half a line")

	update()
	w.Stop()
	lab.Equal(t, "the exit code", restartAs(a).Code, 0)
	lab.Equal(t, "the draft", savedDraftOf(a), "half a line")
	lab.Equal(t, "conversations with both messages", conversationsWith(a, first, a.Finishes(a.Send("After the update."))), 1)
}

// That release did not store where an agent keeps its files, so a conversation that is not found may be elsewhere.
func TestFromTheFirstReleaseAClaudeWithNoPromptYetLeavesItsDraftAndQueueToTheNext(t *testing.T) {
	w, update := onFirstRelease(t)
	a := w.Spawn("claude", "builder")
	a.Drafts("half a line")
	m := lab.Await(w, a.Send("Queued."), protocol.HoldTyping)

	update()
	oneLine(t, restartAs(a), "every agent but builder", "to start afresh")
	next := w.Agent(a.Profile, a.Name, a.Account).Launch()
	next.Finishes(m)
	lab.Equal(t, "the draft", savedDraftOf(next), "half a line")
}

func TestFromTheFirstReleaseAWindowThatIsUpgradedFirstStillTalksToTheOthers(t *testing.T) {
	old, update := onFirstRelease(t)
	reviewer := old.Spawn("codex", "reviewer")

	update()
	upgraded := old.Window("web")
	builder := upgraded.Spawn("codex", "builder")
	upgraded.Sees("project/reviewer")
	old.Sees("web/builder")
	crosses(reviewer, upgraded, upgraded.Send("project/reviewer", "From the new release."))
	crosses(builder, old, old.Send("web/builder", "From the first."))
}
