package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// twoWindows opens "api" and "web" on one machine.
func twoWindows(t *testing.T, changes ...settings) (api, web *window) {
	t.Helper()
	t.Parallel()
	r := newRig(t, changes...)
	return r.window("api"), r.window("web")
}

// addresses lists the panes of other windows, as this one would name them.
func (w *window) addresses() (all []string) {
	w.t.Helper()
	for _, peer := range call(w, protocol.WindowGet, protocol.Empty{}).Peers {
		for _, pane := range peer.Panes {
			all = append(all, peer.Address+"/"+pane.Name)
		}
	}
	return all
}

func (w *window) sees(address string) {
	w.t.Helper()
	eventually(w.t, address+" to be listed", func() bool { return slices.Contains(w.addresses(), address) })
}

// heldThere waits until the other window has reported its own hold.
func (w *window) heldThere(m protocol.Message, hold protocol.Hold) {
	w.t.Helper()
	eventually(w.t, m.ID+" to be held there as "+string(hold), func() bool {
		m = w.current(m)
		return m.Hold == protocol.HoldRemoteAck && strings.Contains(m.HoldDetail, string(hold))
	})
}

// crosses is finishes for a message from another window, which must come to know of it too.
func (a *agent) crosses(from *window, m protocol.Message) {
	a.t.Helper()
	await(from, m, protocol.ReceivedAndStarted)
	a.finishes(m)
	from.ended(m)
}

func noticesOf(kind protocol.Notice) func(protocol.Message) bool {
	return func(m protocol.Message) bool { return m.Notice == kind }
}

func TestAgentsInTwoWindowsAskAndAnswer(t *testing.T) {
	api, web := twoWindows(t, settings{"guards.still_held": "1s"})
	lead, reviewer := api.prepare("claude", "lead").launch(), web.spawn("codex", "reviewer")
	lead.is(protocol.ActivityIdle)
	api.sees("web/reviewer")

	busy, asking := reviewer.work(), lead.work()
	asking.tool("send", arguments{"to": "web/reviewer", "body": "Is the schema sound?"})
	asking.end()
	question := api.first("the question", func(m protocol.Message) bool { return m.From == "lead" })
	api.heldThere(question, protocol.HoldMidTurn)
	reviewer.untouchedBy(question)

	notice := lead.finishes(api.first("the still-held notice", noticesOf(protocol.NoticeStillHeld)))
	contains(t, "the notice", strings.ToLower(notice.Body), question.ID, "do not resend")

	answering := reviewer.expect(question.Body)
	busy.end()
	await(api, question, protocol.ReceivedAndStarted)
	contains(t, "the question", reviewer.promptWith(header(question)), "from: api/lead", question.Body)
	answering.begun().tool("send", arguments{"reply_to": question.ID, "body": "It is sound."})
	answering.Open(stub.Reply{Text: "Answered."})

	answer := api.first("the answer", func(m protocol.Message) bool { return m.ReplyTo == question.ID && m.Notice == "" })
	equal(t, "the answer's sender", answer.From, "web/reviewer")
	lead.crosses(web, answer)
	contains(t, "the turn's reply", api.ended(question).Turn.Reply, "Answered.")
	equal(t, "notices about the question", len(api.messages(noticesOf(protocol.NoticeStillHeld))), 1)
}

func TestAMessageCrossesWhateverBefallsEitherWindow(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		api, web := twoWindows(t)
		reviewer := web.spawn(profile, "reviewer")
		api.sees("web/reviewer")

		t.Log("The sender sees the state that the message really has.")
		staged := await(api, api.send("web/reviewer", "Staged.", "--no-submit"), protocol.NeedsEnter)
		equal(t, "copies before Submit", reviewer.heard(staged.Body), 0)
		web.do("submit", staged)
		reviewer.crosses(api, staged)

		t.Log("A withdrawal in time.")
		ask[any](web, "pause")
		regretted := api.send("web/reviewer", "Regretted.")
		api.heldThere(regretted, protocol.HoldPaused)
		thaw := web.freeze()
		equal(t, "the answer to a withdrawal", api.do("withdraw", regretted).Hold, protocol.HoldCancelling)
		thaw()
		await(api, regretted, protocol.StatusWithdrawn)

		t.Log("A withdrawal too late, by a sender that was dead while the message went in.")
		late := api.send("web/reviewer", "Too late.")
		api.heldThere(late, protocol.HoldPaused)
		api.kill()
		ask[any](web, "resume")
		reviewer.finishes(late)
		thaw = web.freeze()
		api.start()
		equal(t, "the answer to a withdrawal", api.do("withdraw", late).Hold, protocol.HoldCancelling)
		thaw()
		reviewer.crosses(api, late)
		equal(t, "it was ever called withdrawn", everWas(api, late, protocol.StatusWithdrawn), false)

		t.Log("The receiver freezes.")
		api.sees("web/reviewer")
		thaw = web.freeze()
		waiting := api.send("web/reviewer", "Sent to a frozen window.")
		stays(api, waiting, protocol.HoldRemoteAck)
		api.sees("web/reviewer")
		thaw()
		reviewer.crosses(api, waiting)

		t.Log("The receiver is killed, having stored one message and never read the next.")
		ask[any](web, "pause")
		stored := api.send("web/reviewer", "Stored before the crash.")
		api.heldThere(stored, protocol.HoldPaused)
		web.freeze()
		unread := api.send("web/reviewer", "Unread at the crash.")
		web.kill()
		eventually(t, "the dead window to leave the list", func() bool { return len(api.addresses()) == 0 })
		web.start()
		ask[any](web, "resume")
		reviewer.restart()
		reviewer.crosses(api, unread)
		reviewer.crosses(api, stored)
		if heard := strings.Join(reviewer.prompts(), "\n"); strings.Index(heard, stored.Body) > strings.Index(heard, unread.Body) {
			t.Error("the two messages changed places")
		}
		reviewer.untouchedBy(regretted)
	})
}

func TestSilenceFailsAMessageAndNoLateCopyIsTyped(t *testing.T) {
	const noReport = 4 * time.Second
	api, web := twoWindows(t, settings{"link.heartbeat": "200ms", "link.no_report": noReport.String()})
	lead, reviewer := api.spawn("demo", "lead", "--turn", "10ms"), web.spawn("claude", "reviewer")
	api.sees("web/reviewer")

	// The hold ends by itself while the receiver is frozen, so only the expiry keeps the message out.
	reviewer.press("/model")
	reviewer.shows("/model")
	reviewer.press(enter)
	reviewer.is(protocol.ActivityBlocked)
	held := lead.sendTo("web/reviewer", "Held there.")
	api.heldThere(held, protocol.HoldBusy)
	throughout(t, noReport+aWhile, "heartbeats keep the message alive", func() bool { return api.current(held).Status == protocol.StatusQueued })

	thaw := web.freeze()
	reviewer.press(esc)
	unread, regretted := api.send("web/reviewer", "Never read."), api.send("web/reviewer", "Regretted.")
	api.do("withdraw", regretted)
	for _, m := range []protocol.Message{held, unread, regretted} {
		equal(t, "the reason", await(api, m, protocol.StatusFailed).Reason, protocol.ReasonNoReport)
	}
	contains(t, "the failure notice", lead.starts(api.first("the failure notice", noticesOf(protocol.NoticeFailed))).Body, held.ID)

	thaw()
	// The queue is first in, first out, so whatever was going to be typed has been by now.
	reviewer.crosses(api, api.send("web/reviewer", "Afterwards."))
	for _, m := range []protocol.Message{held, unread, regretted} {
		reviewer.untouchedBy(m)
		if stateOf(api.current(m)) == string(protocol.HoldRemoteAck) {
			t.Errorf("%s came back to life", m.ID)
		}
	}
}

func TestFoldersOfOneNameAreToldApartByTheirPaths(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	here, work, play := r.window("here"), r.window("work/app"), r.window("play/app")
	atWork, atPlay := work.spawn("demo", "bot", "--turn", "10ms"), play.spawn("demo", "bot", "--turn", "10ms")
	here.sees(work.Root + "/bot")
	here.sees(play.Root + "/bot")

	contains(t, "the refusal", here.refused(protocol.CodeAmbiguous, "send", "app/bot", "Which?"), work.Root, play.Root)
	contains(t, "the refusal", here.refused(protocol.CodeNotFound, "send", "nowhere/bot", "Where?"), "nowhere")
	m := here.send(play.Root+"/bot", "This one.")
	atPlay.crosses(here, m)
	atWork.untouchedBy(m)

	play.stop()
	here.sees("app/bot")
	atWork.crosses(here, here.send("App/BOT", "The only one now."))
}

func TestASendWaitsBrieflyForTheOtherWindowsFirstReport(t *testing.T) {
	api, web := twoWindows(t)
	web.spawn("demo", "reviewer")
	api.sees("web/reviewer")
	ask[any](web, "pause")

	began := time.Now()
	m := call(api, protocol.MessageSend, protocol.SendParams{To: "web/reviewer", Body: "To a live window."})
	// Only a machine that is overloaded takes the whole second.
	if time.Since(began) < time.Second {
		contains(t, "the first receipt", m.HoldDetail, string(protocol.HoldPaused))
	}

	web.freeze()
	began = time.Now()
	m = api.send("web/reviewer", "To a frozen window.")
	equal(t, "it waited for a report", time.Since(began) >= time.Second, true)
	equal(t, "the hold", m.Hold, protocol.HoldRemoteAck)
	contains(t, "its detail", m.HoldDetail, "not reported")
}

func TestAServerThatACommandStartsKnowsTheOtherWindowsAtOnce(t *testing.T) {
	api, web := twoWindows(t)
	reviewer := web.spawn("demo", "reviewer", "--turn", "10ms")
	api.stop()
	m := api.send("web/reviewer", "From a cold start.", "--wait", "started")
	api.start()
	reviewer.crosses(api, m)
}
