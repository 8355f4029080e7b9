package e2e

import (
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// twoWindows opens "api" and "web" on one machine.
func twoWindows(t *testing.T, changes ...lab.Settings) (api, web *lab.Window) {
	t.Helper()
	r := newMachine(t, changes...)
	return r.Window("api"), r.Window("web")
}

// heldThere waits until the other window has reported its own hold.
func heldThere(w *lab.Window, m protocol.Message, hold protocol.Hold) {
	w.T.Helper()
	lab.Eventually(w.T, m.ID+" to be held there as "+string(hold), func() bool {
		m = w.Current(m)
		return m.Hold == protocol.HoldRemoteAck && strings.Contains(m.HoldDetail, string(hold))
	})
}

// crosses is finishes for a message from another window, which must come to know of it too.
func crosses(a *lab.Agent, from *lab.Window, m protocol.Message) {
	a.T.Helper()
	lab.Await(from, m, protocol.ReceivedAndStarted)
	a.Finishes(m)
	from.Ended(m)
}

func noticesOf(kind protocol.Notice) func(protocol.Message) bool {
	return func(m protocol.Message) bool { return m.Notice == kind }
}

func TestAgentsInTwoWindowsAskAndAnswer(t *testing.T) {
	api, web := twoWindows(t, lab.Settings{"guards.still_held": "1s"})
	lead, reviewer := api.Prepare("claude", "lead").Launch(), web.Spawn("codex", "reviewer")
	lead.Is(protocol.ActivityIdle)
	api.Sees("web/reviewer")

	busy, asking := reviewer.Work(), lead.Work()
	asking.Tool("send", arguments{"to": "web/reviewer", "body": "Is the schema sound?"})
	asking.End()
	question := api.First("the question", func(m protocol.Message) bool { return m.From == "lead" })
	heldThere(api, question, protocol.HoldMidTurn)
	reviewer.UntouchedBy(question)

	notice := lead.Finishes(api.First("the still-held notice", noticesOf(protocol.NoticeStillHeld)))
	lab.Contains(t, "the notice", strings.ToLower(notice.Body), question.ID, "do not resend")

	answering := reviewer.Expect(question.Body)
	busy.End()
	lab.Await(api, question, protocol.ReceivedAndStarted)
	lab.Contains(t, "the question", reviewer.PromptWith(lab.Header(question)), "from: api/lead", question.Body)
	answering.Begun().Tool("send", arguments{"reply_to": question.ID, "body": "It is sound."})
	answering.Open(stub.Reply{Text: "Answered."})

	answer := api.First("the answer", func(m protocol.Message) bool { return m.ReplyTo == question.ID && m.Notice == "" })
	lab.Equal(t, "the answer's sender", answer.From, "web/reviewer")
	crosses(lead, web, answer)
	lab.Contains(t, "the turn's reply", api.Ended(question).Turn.Reply, "Answered.")
	lab.Equal(t, "notices about the question", len(api.Messages(noticesOf(protocol.NoticeStillHeld))), 1)
}

func TestAMessageCrossesWhateverBefallsEitherWindow(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		api, web := twoWindows(t)
		reviewer := web.Spawn(profile, "reviewer")
		api.Sees("web/reviewer")

		t.Log("The sender sees the state that the message really has.")
		staged := lab.Await(api, api.Send("web/reviewer", "Staged.", "--no-submit"), protocol.NeedsEnter)
		lab.Equal(t, "copies before Submit", reviewer.Heard(staged.Body), 0)
		web.Do("submit", staged)
		crosses(reviewer, api, staged)

		t.Log("A withdrawal in time.")
		lab.Ask[any](web, "pause")
		regretted := api.Send("web/reviewer", "Regretted.")
		heldThere(api, regretted, protocol.HoldPaused)
		thaw := freeze(web)
		lab.Equal(t, "the answer to a withdrawal", api.Do("withdraw", regretted).Hold, protocol.HoldCancelling)
		thaw()
		lab.Await(api, regretted, protocol.StatusWithdrawn)

		t.Log("A withdrawal too late, by a sender that was dead while the message went in.")
		late := api.Send("web/reviewer", "Too late.")
		heldThere(api, late, protocol.HoldPaused)
		api.Kill()
		lab.Ask[any](web, "resume")
		reviewer.Finishes(late)
		thaw = freeze(web)
		api.Start()
		lab.Equal(t, "the answer to a withdrawal", api.Do("withdraw", late).Hold, protocol.HoldCancelling)
		thaw()
		crosses(reviewer, api, late)
		lab.Equal(t, "it was ever called withdrawn", lab.EverWas(api, late, protocol.StatusWithdrawn), false)

		t.Log("The receiver freezes.")
		api.Sees("web/reviewer")
		thaw = freeze(web)
		waiting := api.Send("web/reviewer", "Sent to a frozen window.")
		lab.Stays(api, waiting, protocol.HoldRemoteAck)
		api.Sees("web/reviewer")
		thaw()
		crosses(reviewer, api, waiting)

		t.Log("The receiver is killed, having stored one message and never read the next.")
		lab.Ask[any](web, "pause")
		stored := api.Send("web/reviewer", "Stored before the crash.")
		heldThere(api, stored, protocol.HoldPaused)
		freeze(web)
		unread := api.Send("web/reviewer", "Unread at the crash.")
		web.Kill()
		lab.Eventually(t, "the dead window to leave the list", func() bool { return len(api.Addresses()) == 0 })
		web.Start()
		lab.Ask[any](web, "resume")
		crosses(reviewer, api, unread)
		crosses(reviewer, api, stored)
		if heard := strings.Join(reviewer.Prompts(), "\n"); strings.Index(heard, stored.Body) > strings.Index(heard, unread.Body) {
			t.Error("the two messages changed places")
		}
		reviewer.UntouchedBy(regretted)
	})
}

func TestSilenceFailsAMessageAndNoLateCopyIsTyped(t *testing.T) {
	const noReport = 4 * time.Second
	api, web := twoWindows(t, lab.Settings{"link.heartbeat": "200ms", "link.no_report": noReport.String()})
	lead, reviewer := api.Spawn("demo", "lead", "--turn", "10ms"), web.Spawn("claude", "reviewer")
	api.Sees("web/reviewer")

	// The hold ends by itself while the receiver is frozen, so only the expiry keeps the message out.
	reviewer.Press("/model")
	reviewer.Shows("/model")
	reviewer.Press(lab.Enter)
	reviewer.Is(protocol.ActivityBlocked)
	held := lead.SendTo("web/reviewer", "Held there.")
	heldThere(api, held, protocol.HoldBusy)
	lab.Throughout(t, noReport+lab.AWhile, "heartbeats keep the message alive", func() bool { return api.Current(held).Status == protocol.StatusQueued })

	thaw := freeze(web)
	reviewer.Press(lab.Esc)
	unread, regretted := api.Send("web/reviewer", "Never read."), api.Send("web/reviewer", "Regretted.")
	api.Do("withdraw", regretted)
	for _, m := range []protocol.Message{held, unread, regretted} {
		lab.Equal(t, "the reason", lab.Await(api, m, protocol.StatusFailed).Reason, protocol.ReasonNoReport)
	}
	lab.Contains(t, "the failure notice", lead.Starts(api.First("the failure notice", noticesOf(protocol.NoticeFailed))).Body, held.ID)

	thaw()
	// The queue is first in, first out, so whatever was going to be typed has been by now.
	crosses(reviewer, api, api.Send("web/reviewer", "Afterwards."))
	for _, m := range []protocol.Message{held, unread, regretted} {
		reviewer.UntouchedBy(m)
		if lab.StateOf(api.Current(m)) == string(protocol.HoldRemoteAck) {
			t.Errorf("%s came back to life", m.ID)
		}
	}
}

func TestFoldersOfOneNameAreToldApartByTheirPaths(t *testing.T) {
	r := newMachine(t)
	here, work, play := r.Window("here"), r.Window("work/app"), r.Window("play/app")
	atWork, atPlay := work.Spawn("demo", "bot", "--turn", "10ms"), play.Spawn("demo", "bot", "--turn", "10ms")
	here.Sees(work.Root + "/bot")
	here.Sees(play.Root + "/bot")

	lab.Contains(t, "the refusal", here.Refused(protocol.CodeAmbiguous, "send", "app/bot", "Which?"), work.Root, play.Root)
	lab.Contains(t, "the refusal", here.Refused(protocol.CodeNotFound, "send", "nowhere/bot", "Where?"), "nowhere")
	m := here.Send(play.Root+"/bot", "This one.")
	crosses(atPlay, here, m)
	atWork.UntouchedBy(m)

	play.Stop()
	here.Sees("app/bot")
	crosses(atWork, here, here.Send("App/BOT", "The only one now."))
}

func TestASendWaitsBrieflyForTheOtherWindowsFirstReport(t *testing.T) {
	api, web := twoWindows(t)
	web.Spawn("demo", "reviewer")
	api.Sees("web/reviewer")
	lab.Ask[any](web, "pause")

	began := time.Now()
	m := lab.Call(api, protocol.MessageSend, protocol.SendParams{To: "web/reviewer", Body: "To a live window."})
	// Only a machine that is overloaded takes the whole second.
	if time.Since(began) < time.Second {
		lab.Contains(t, "the first receipt", m.HoldDetail, string(protocol.HoldPaused))
	}

	freeze(web)
	began = time.Now()
	m = api.Send("web/reviewer", "To a frozen window.")
	lab.Equal(t, "it waited for a report", time.Since(began) >= time.Second, true)
	lab.Equal(t, "the hold", m.Hold, protocol.HoldRemoteAck)
	lab.Contains(t, "its detail", m.HoldDetail, "not reported")
}

func TestAServerThatACommandStartsKnowsTheOtherWindowsAtOnce(t *testing.T) {
	api, web := twoWindows(t)
	reviewer := web.Spawn("demo", "reviewer", "--turn", "10ms")
	api.Stop()
	m := api.Send("web/reviewer", "From a cold start.", "--wait", "started")
	api.Start()
	crosses(reviewer, api, m)
}

func TestAWindowHearsOfOthersWorkOnlyWhileItWatches(t *testing.T) {
	api, web := twoWindows(t)
	third, builder := api.Window("third"), web.Spawn("demo", "builder", "--turn", "1h")
	api.Sees("web/builder")
	activity := func(window protocol.Window) protocol.Activity { return window.Peers[1].Panes[0].Activity }
	lastEventIsOfRest := func() bool {
		events := third.Journal.Events()
		if len(events) == 0 {
			return false
		}
		last := events[len(events)-1].Window
		return last != nil && len(last.Peers) == 2 && len(last.Peers[1].Panes) == 1 && activity(*last) == protocol.ActivityIdle
	}
	lab.Eventually(t, "the third window to have the pane", func() bool { return len(third.Addresses()) == 1 && lastEventIsOfRest() })

	before := len(third.Journal.Events())
	lab.Await(api, api.Send("web/builder", "Build it."), protocol.ReceivedAndStarted)
	builder.Is(protocol.ActivityWorking)
	lab.Throughout(t, lab.AWhile, "the third window gets no event", func() bool { return len(third.Journal.Events()) == before })
	lab.Equal(t, "the pane when asked for", activity(lab.Call(third, protocol.WindowGet, protocol.Empty{})), protocol.ActivityWorking)

	lab.Call(third, protocol.WindowWatch, protocol.WatchParams{Peers: true})
	builder.Press(lab.Esc)
	lab.Eventually(t, "an event with the pane at rest", func() bool { return len(third.Journal.Events()) > before+1 && lastEventIsOfRest() })
}
