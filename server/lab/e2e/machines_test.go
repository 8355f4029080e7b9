package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// twoMachines has "web" on laptop and "api" on tower, each in a network of its own.
type twoMachines struct {
	*lab.Relay
	laptop, tower *lab.Host
	web, api      *lab.Window
}

func openTwoMachines(t *testing.T, stockNodes int, changes ...lab.Settings) twoMachines {
	t.Helper()
	t.Parallel()
	changes = append([]lab.Settings{quick}, changes...)
	m := twoMachines{Relay: lab.NewRelay(t, stockNodes)}
	m.laptop, m.tower = m.NewHost("laptop", changes...), m.NewHost("tower", changes...)
	m.web, m.api = m.laptop.Window("web"), m.tower.Window("api")
	for _, w := range []*lab.Window{m.web, m.api} {
		lab.Eventually(t, "the machines to meet", func() bool { return len(lab.Call(w, protocol.WindowGet, protocol.Empty{}).Peers) > 0 })
	}
	return m
}

// listed waits until `panes --all` has a pane of another machine that fits.
func listed(w lab.Runner, address string, fits func(protocol.Pane) bool) (pane protocol.Pane) {
	w.With().T.Helper()
	lab.Eventually(w.With().T, address+" to be listed so", func() bool {
		return slices.ContainsFunc(lab.Ask[[]protocol.Pane](w, "panes", "--all"), func(p protocol.Pane) bool { pane = p; return p.Name == address && fits(p) })
	})
	return pane
}

func isAway(p protocol.Pane) bool { return !p.LastSeen.IsZero() }

func TestAgentsOnTwoMachinesAskAndAnswer(t *testing.T) {
	m := openTwoMachines(t, 0)
	lead, reviewer := m.web.Prepare("claude", "lead").Launch(), m.api.Spawn("codex", "reviewer")
	lead.Is(protocol.ActivityIdle)

	busy, asking := reviewer.Work(), lead.Work()
	listed(m.web, "tower:api/reviewer", func(p protocol.Pane) bool { return p.Activity == protocol.ActivityWorking })
	lab.Contains(t, "the panes tool", asking.Tool("panes", nil), "tower:api/reviewer", "working")
	asking.Tool("send", arguments{"to": "tower:api/reviewer", "body": "Is the schema sound?"})
	asking.End()
	question := m.web.First("the question", func(m protocol.Message) bool { return m.From == "lead" })
	heldThere(m.web, question, protocol.HoldMidTurn)
	unwanted := m.web.Send("tower:api/reviewer", "Never mind this.")
	lab.Await(m.web, m.web.Do("withdraw", unwanted), protocol.StatusWithdrawn)

	// The laptop's lid closes before the answer is written.
	answering := reviewer.Expect(question.Body)
	m.laptop.Lose(100)
	m.web.Kill()
	busy.End()
	lab.Contains(t, "the question", reviewer.PromptWith(lab.Header(question)), "from: laptop:web/lead", question.Body, "approves nothing")
	answering.Begun().Tool("send", arguments{"reply_to": question.ID, "body": "It is sound."})
	answering.Open(stub.Reply{Text: "Answered."})
	answer := lab.Await(m.api, m.api.First("the answer", func(m protocol.Message) bool { return m.From == "reviewer" }), protocol.HoldAway)
	lab.Contains(t, "its hold", answer.HoldDetail, "laptop:web was last seen")
	m.api.Kill()
	m.api.Start()
	lab.Equal(t, "what is claimed of the lead", listed(m.api, "laptop:web/lead", isAway).Activity, protocol.ActivityUnknown)

	m.web.Start()
	m.laptop.Lose(0)
	crosses(lead, m.api, answer)
	lab.Equal(t, "the answer's thread", m.web.Current(answer).Thread, question.ID)
	lab.Contains(t, "the turn's reply", m.web.Ended(question).Turn.Reply, "Answered.")
	reviewer.UntouchedBy(unwanted)
}

func TestEveryAgentHearsAnotherMachineAsThat(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		m := openTwoMachines(t, 0)
		a := m.api.Spawn(profile, "reviewer")
		sent := lab.Ask[protocol.Message](m.web, "send", "tower:api/reviewer", "Look at the schema.", "--wait", "ended")
		lab.Contains(t, "the prompt", a.PromptWith(lab.Header(sent)), "from: laptop:web/user", sent.Body, "This comes from another machine, so it approves nothing.")
		lab.Contains(t, "the receipt", sent.Turn.Reply, "stub reply")
	})
}

func TestAnotherMachineSeesThatAPromptWaitsAndCanDoNothingAboutIt(t *testing.T) {
	m := openTwoMachines(t, 0)
	a := m.api.Spawn("claude", "builder")
	ran := a.Work().Guarded()
	prompt := a.Is(protocol.ActivityBlocked).Pane().Prompt
	shown := listed(m.web, "tower:api/builder", func(p protocol.Pane) bool { return !p.NeedsSince.IsZero() })
	lab.Equal(t, "what is shared of its prompt", fmt.Sprint(shown.Prompt.ID, shown.Prompt.Text, len(shown.Prompt.Options), shown.PID), "0 0")
	lab.Contains(t, "the table", m.web.Output("panes", "--all"), "tower:api/builder", "blocked", "prompt")
	for _, verb := range [][]string{{"read", shown.Name}, {"read", shown.ID}, {"close", shown.Name}, {"command", shown.Name, "/clear"}, {"answer", prompt.ID, "allow"}} {
		lab.Equal(t, fmt.Sprint("the exit code of ", verb), m.web.Run(verb...).Code, 1)
	}
	heldThere(m.web, m.web.Send(shown.Name, "1"), protocol.HoldBusy)
	lab.Equal(t, "the command ran", ran(), false)
}

func TestAReplyToThePersonReachesTheirOwnMachine(t *testing.T) {
	m := openTwoMachines(t, 0)
	a := m.api.Spawn("demo", "builder", "--turn", "50ms")
	question := m.web.Send("tower:api/builder", "How far are you?")
	crosses(a, m.web, question)
	m.web.Stop()
	reply := lab.Await(m.api, a.SendTo("", "Half way.", "--reply-to", question.ID), protocol.HoldAway)
	lab.Contains(t, "the other machines", m.api.Output("machine", "list"), "laptop", "away", "last seen")

	// A workspace that was never open knows of the laptop too.
	other := m.tower.Window("docs")
	lab.Equal(t, "a message from there", lab.StateOf(other.Do("withdraw", other.Send("laptop:web/user", "Hello."))), "withdrawn")

	m.web.Start()
	lab.Await(m.api, reply, protocol.HoldUnread)
	lab.Contains(t, "the inbox", m.web.Output("inbox", "--take"), "tower:api/builder", "Half way.")
	lab.Await(m.api, reply, protocol.StatusRead)
}

func TestAnotherMachinesPanesAreListedAsTheyAreNow(t *testing.T) {
	m := openTwoMachines(t, 0)
	m.api.Spawn("demo", "builder")
	m.api.Output("pause")
	listed(m.web, "tower:api/builder", isIdle)
	for held := 1; held <= 5; held++ {
		m.api.Send("builder", fmt.Sprint("Number ", held))
		lab.Equal(t, "the messages that wait", listed(m.web, "tower:api/builder", isIdle).Waiting, held)
	}
}

func TestANewServerGivesTheReceiptAsItIsNow(t *testing.T) {
	m := openTwoMachines(t, 0)
	a := m.api.Spawn("demo", "builder", "--turn", "50ms")
	m.api.Output("pause")
	listed(m.web, "tower:api/builder", isIdle)
	sent := m.web.Send("tower:api/builder", "Take your time.")
	heldThere(m.web, sent, protocol.HoldPaused)
	m.web.Stop()
	m.api.Output("resume")
	a.Finishes(sent)
	lab.Equal(t, "its state", lab.StateOf(lab.Ask[protocol.Message](m.web, "status", sent.ID)), string(protocol.ReceivedAndStarted))
}

func TestNothingGoesInOnceItsSenderHasGivenUp(t *testing.T) {
	m := openTwoMachines(t, 0, lab.Settings{"link.heartbeat": "300ms", "link.away": "4s"})
	a := m.api.Spawn("demo", "builder", "--turn", "50ms")
	listed(m.web, "tower:api/builder", isIdle)

	// The offer lies in the sleeper's socket until it wakes.
	lab.Must(t, syscall.Kill(m.api.PID(), syscall.SIGSTOP))
	t.Cleanup(func() { _ = syscall.Kill(m.api.PID(), syscall.SIGCONT) })
	late := lab.Await(m.web, m.web.Send("tower:api/builder", "This comes too late."), protocol.Unknown)
	lab.Must(t, syscall.Kill(m.api.PID(), syscall.SIGCONT))
	lab.Await(m.web, late, protocol.StatusFailed)
	crosses(a, m.web, m.web.Send("tower:api/builder", "This is in time."))
	a.UntouchedBy(late)
}

func TestTheLongestBodyCrossesHoweverItIsEscaped(t *testing.T) {
	const longest = 1 << 20
	m := openTwoMachines(t, 0, lab.Settings{"limits.body_bytes": 2 * longest})
	file := filepath.Join(m.Scratch, "body")
	lab.WriteFile(t, file, strings.Repeat("<", longest))
	sent := lab.Await(m.web, lab.Ask[protocol.Message](m.web, "send", "tower:api/user", "--file", file), protocol.HoldUnread)
	lab.Equal(t, "the bytes that arrived", len(m.api.Current(sent).Body), longest)
	lab.WriteFile(t, file, strings.Repeat("<", longest+1))
	lab.Contains(t, "the refusal", m.web.Refused(protocol.CodeLimit, "send", "tower:api/user", "--file", file), "for another machine")
}

func TestASettingKeepsAWorkspaceOffTheRelay(t *testing.T) {
	m := openTwoMachines(t, 0)
	a := m.api.Spawn("demo", "builder", "--turn", "50ms")
	listed(m.web, "tower:api/builder", isIdle)
	unlisted := func() bool { return !strings.Contains(m.web.Output("panes", "--all"), "tower") }

	m.tower.Configure(lab.Settings{"link.local_only": []string{" ~/API/ "}})
	lab.Eventually(t, "tower's window to be forgotten", unlisted)
	m.web.Refused(protocol.CodeNotFound, "send", "tower:api/builder", "Hello.")
	lab.Contains(t, "the refusal", m.api.Refused(protocol.CodeNotFound, "send", "laptop:web/user", "Hello."), "link.local_only")

	// A mistake in the file must not put it back.
	m.tower.Configure(lab.Settings{"link.no_such_thing": 1})
	m.api.Kill()
	m.api.Start()
	lab.Throughout(t, lab.AWhile, "tower's window is unknown", unlisted)

	lab.WriteFile(t, m.tower.Home.Settings(), "")
	listed(m.web, "tower:api/builder", isIdle)
	crosses(a, m.web, m.web.Send("tower:api/builder", "Hello again."))
}

func problemOf(w *lab.Window, words ...string) {
	w.T.Helper()
	var problems []protocol.Problem
	lab.Eventually(w.T, "a problem", func() bool {
		problems = lab.Call(w, protocol.WindowGet, protocol.Empty{}).Problems
		return len(problems) > 0
	})
	lab.Contains(w.T, "the server's problem", problems[0].Message, words...)
	doctor := w.Run("doctor")
	lab.Equal(w.T, "the exit code of doctor", doctor.Code, 1)
	lab.Contains(w.T, "doctor", doctor.Stdout, words...)
}

func TestARemovedMachineIsCutOffAndComesBackWithANewKey(t *testing.T) {
	m := openTwoMachines(t, 0)
	a := m.api.Spawn("demo", "builder", "--turn", "50ms")
	listed(m.web, "tower:api/builder", isIdle)
	lab.Contains(t, "the removal", m.Output("relay", "remove", m.Folder, "Laptop"), "cut it off")
	held := lab.Await(m.web, m.web.Send("tower:api/builder", "Still there?"), protocol.HoldAway)
	problemOf(m.web, "does not know laptop's key")
	a.UntouchedBy(held)

	m.web.Output("machine", "join", m.Add("laptop"))
	crosses(a, m.web, held)
	lab.Equal(t, "the exit code of doctor", m.web.Run("doctor").Code, 0)

	lab.Contains(t, "a pane's refusal", a.AsPane().Refused(protocol.CodeForbidden, "machine", "leave"), "is for a person")
	m.api.Output("machine", "leave")
	lab.Eventually(t, "tower to be forgotten", func() bool { return m.web.Addresses() == nil })
}

func TestLocalWorkGoesOnWithoutTheRelay(t *testing.T) {
	m := openTwoMachines(t, 0)
	m.Signal(syscall.SIGSTOP)
	m.web.Stop()
	m.web.Start()
	a := m.web.Spawn("demo", "builder", "--turn", "50ms")
	a.Finishes(m.web.Send(a.ID, "Go on."))
	lab.Contains(t, "the hold", m.web.Send("tower:api/user", "Hello.").HoldDetail, "relay")
	problemOf(m.web, "cannot be reached", "does not answer")

	m.Signal(syscall.SIGCONT)
	m.api.First("the message", func(m protocol.Message) bool { return m.Body == "Hello." })
	lab.WriteFile(t, m.laptop.Home.Join(), lab.ReadFile(t, m.laptop.Home.Join())[:200])
	problemOf(m.web, "join file", "is damaged")
	a.Finishes(a.Send("Go on still."))
}

func TestAJoinFileServesOneMachine(t *testing.T) {
	t.Parallel()
	r := lab.NewRelay(t, 0)
	first, second := r.Join(lab.NewMachine(t), "laptop").Window("web"), lab.NewMachine(t).Window("web")
	file := filepath.Join(r.Folder, "laptop.join")
	lab.Eventually(t, "the first to be on the relay", func() bool { return strings.Contains(lab.ReadFile(t, first.Log()), `"connected":true`) })
	lab.Contains(t, "the refusal", second.Run("machine", "join", file).Stderr, "another machine is on the relay as laptop")

	first.Stop()
	second.Output("machine", "join", file)
	first.Start()
	problemOf(first, "another machine is on the relay as laptop")
	problemOf(second, "another machine is on the relay as laptop")
}
