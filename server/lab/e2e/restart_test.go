package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"wilco/protocol"
)

// moveAccount moves the agent's files to a folder that it finds only by the variable which this returns.
// A copy stays behind, as another account with no conversations.
func (a *agent) moveAccount() (name, value string) {
	a.t.Helper()
	account := a.home + "-account"
	must(a.t, os.CopyFS(account, os.DirFS(a.home)))
	switch a.profile {
	case "claude":
		must(a.t, os.Rename(filepath.Join(account, ".claude.json"), filepath.Join(account, ".claude", ".claude.json")))
		return "CLAUDE_CONFIG_DIR", filepath.Join(account, ".claude")
	case "gemini":
		return "GEMINI_CLI_HOME", account
	case "opencode":
		return "XDG_DATA_HOME", account
	}
	return strings.ToUpper(a.profile) + "_HOME", filepath.Join(account, "."+a.profile)
}

// continues sends a message, and checks that the model hears it after a given answer of its own.
func (a *agent) continues(answer string) (next string) {
	a.t.Helper()
	m := a.finishes(a.send(fmt.Sprintf("What follows request %d?", len(a.model.Requests()))))
	request := a.requestWith(header(m))
	contains(a.t, "the answer before the message", request.After, answer)
	return answerTo(request.N)
}

func answerTo(request int) string { return fmt.Sprintf("stub reply %d.", request) }

// The person has picked an account with a wrapper, and has since started a new conversation by hand.
func TestRestartReturnsToTheLastConversationOfTheSameAccount(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a")
		plain := a.env
		name, value := a.moveAccount()
		a.wrap("export " + name + "=" + value)
		a.launch().is(protocol.ActivityIdle)
		first := a.finishes(a.send("In the first conversation."))
		equal(t, "the start rests on more than the screen", restsOn(first, protocol.SourceTranscript) || restsOn(first, protocol.SourceHook), true)

		a.submits(map[bool]string{true: "/new", false: "/clear"}[profile == "opencode"])
		eventually(t, "a new conversation", func() bool { return !strings.Contains(a.screen(), first.Turn.Reply) })
		a.is(protocol.ActivityIdle).submits("Typed by hand.")
		byHand := a.requestWith("Typed by hand.")
		equal(t, "it went on from the first conversation", strings.Contains(byHand.After, first.Turn.Reply), false)
		a.shows(answerTo(byHand.N))
		a.is(protocol.ActivityIdle)

		a.env = nil
		answer := a.restart().continues(answerTo(byHand.N))

		const draft = "a thought\nin two lines"
		a.press(paste(draft))
		a.shows("in two lines")
		w.stop()
		w.start()
		equal(t, "the draft that the stop saved", ask[protocol.Draft](w, "draft", "show", "a").Text, draft)
		a.env = plain
		a.restart().continues(answer)
	})
}

func TestRestartAfterAStopFindsTheConversationOrKeepsItsID(t *testing.T) {
	for _, setBy := range []string{"terminal", "profile"} {
		t.Run(setBy, func(t *testing.T) {
			eachReal(t, func(t *testing.T, profile string) {
				w := open(t)
				a := w.prepare(profile, "a")
				plain := a.env
				name, value := a.moveAccount()
				if setBy == "terminal" {
					a.env = append(slices.Clip(plain), name+"="+value)
				} else {
					w.writeProfile(profile, fmt.Sprintf("[launch.env]\n%s = %q\n", name, value))
					w.stop()
					w.start()
				}
				answer := a.launch().continues("")

				w.stop()
				a.env = append(slices.Clip(plain), "SECRET_KEY=hunter2")
				askWith[any](w, a.env, "server", "restart")
				w.start()
				answer = a.continues(answer)

				w.stop()
				equal(t, "a secret is stored", strings.Contains(readFile(t, w.Database()), "hunter2"), false)
				must(t, os.Rename(value, value+".away"))
				w.start()
				contains(t, "the refusal", w.refusedWith(plain, protocol.CodeSpawnFailed, "restart", "a"), "conversation", value)
				must(t, os.Rename(value+".away", value))
				a.restart().continues(answer)
			})
		})
	}
}

func TestRestartReturnsToTheWorktreeAndRepeatsNoPrompt(t *testing.T) {
	each(t, "claude codex gemini qwen copilot", func(t *testing.T, profile string) {
		w := open(t)
		w.makeRepository()
		a := w.prepare(profile, "a")
		args := []string{"-i", "The first prompt.", "--worktree"}
		switch profile {
		case "claude", "codex":
			args = args[1:]
		case "gemini":
			a.edit(".gemini/settings.json", "{", `{"experimental": {"worktrees": true}, `)
		}
		first := a.expect("The first prompt.")
		a.launch(args...)
		folder := func(turn *turn) string {
			defer turn.end()
			_, output, _ := strings.Cut(turn.permitted(`echo "in=$(pwd)=" | tr a-z A-Z`), "IN=/")
			path, _, _ := strings.Cut(output, "=")
			return path
		}
		before := folder(first.begun())
		contains(t, "the folder", before, "WORKTREE")
		a.is(protocol.ActivityIdle)

		equal(t, "the folder after a restart", folder(a.restart().is(protocol.ActivityIdle).work()), before)
		equal(t, "copies of the first prompt", a.heard("The first prompt."), 1)
	})
}

func TestRestartSaysSoWhenTheAgentEndsAtOnce(t *testing.T) {
	w := open(t)
	a := w.prepare("claude", "a")
	broken := filepath.Join(a.home, "broken")
	a.wrap("[ -e " + broken + " ] && echo Signed out. && exit 7")
	answer := a.launch().continues("")
	writeFile(t, broken, "")
	oneLine(t, w.run(nil, "restart", "a"), "exit code 7", "Signed out.")
	must(t, os.Remove(broken))
	a.restart().continues(answer)
}

func TestMessagesInAnAgentsOwnQueueGoInOnceAfterItsEnd(t *testing.T) {
	endings := map[string]func(*agent){
		"restart": func(*agent) {},
		"kill": func(a *agent) {
			must(a.t, syscall.Kill(-a.pane().PID, syscall.SIGKILL))
			a.is(protocol.ActivityExited)
		},
		"stop":  func(a *agent) { a.w.stop(); a.w.start() },
		"crash": func(a *agent) { a.w.kill(); a.w.start() },
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			eachReal(t, func(t *testing.T, profile string) {
				w := open(t)
				a := w.spawn(profile, "a")
				a.work().streams()
				var queued []protocol.Message
				for i := range 3 {
					queued = append(queued, await(w, a.send(fmt.Sprintf("Queued %d.", i), "--now"), protocol.QueuedBehind))
				}
				end(a)
				a.restart()
				last := -1
				for _, m := range queued {
					a.starts(m)
					at := strings.Index(strings.Join(a.prompts(), "\n"), header(m))
					equal(t, m.ID+" came after the one before it", at > last, true)
					last = at
				}
			})
		})
	}
}

func TestAMessageFromAnotherWindowGoesInOnceAfterItsAgentsEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	here, there := r.window("here"), r.window("there")
	a := there.spawn("claude", "a")
	a.work().streams()
	m := await(here, here.send("there/a", "Queued over there."), protocol.QueuedBehind)
	must(t, syscall.Kill(-a.pane().PID, syscall.SIGKILL))
	await(here, m, protocol.HoldRemoteAck)
	a.restart().starts(m)
	await(here, m, protocol.ReceivedAndStarted)
}

func TestASenderIsToldOfAMessageThatEndedWithItsAgentUnproven(t *testing.T) {
	w := open(t)
	lead := w.spawn("demo", "lead", "--turn", "10ms")
	a := w.spawn("claude", "a")
	a.work().streams()
	m := await(w, lead.sendTo("a", "Queued, with no record left."), protocol.QueuedBehind)
	must(t, os.RemoveAll(filepath.Join(a.home, ".claude", "projects")))
	must(t, syscall.Kill(-a.pane().PID, syscall.SIGKILL))
	await(w, m, protocol.Unknown)
	contains(t, "the notice", lead.promptWith("may not have been heard"), m.ID)
}
