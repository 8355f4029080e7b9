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
	"wilco/server/lab"
)

// moveAccount moves the agent's files to a folder that it finds only by the variable which this returns.
// A copy stays behind, as another account with no conversations.
func moveAccount(a *lab.Agent) (name, value string) {
	a.T.Helper()
	account := a.Home + "-account"
	lab.Must(a.T, os.CopyFS(account, os.DirFS(a.Home)))
	if a.Profile == "claude" {
		lab.Must(a.T, os.Rename(filepath.Join(account, ".claude.json"), filepath.Join(account, ".claude", ".claude.json")))
	}
	return a.AccountVariable, filepath.Join(account, a.AccountFolder)
}

// continues sends a message, and checks that the model hears it after a given answer of its own.
func continues(a *lab.Agent, answer string) (next string) {
	a.T.Helper()
	m := a.Finishes(a.Send(fmt.Sprintf("What follows request %d?", len(a.Model.Requests()))))
	request := a.RequestWith(lab.Header(m))
	lab.Contains(a.T, "the answer before the message", request.After, answer)
	return answerTo(request.N)
}

func answerTo(request int) string { return fmt.Sprintf("stub reply %d.", request) }

// The person has picked an account with a wrapper, and has since started a new conversation by hand.
func TestRestartReturnsToTheLastConversationOfTheSameAccount(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		plain := a.Env
		name, value := moveAccount(a)
		a.Wrap("export " + name + "=" + value)
		a.Launch().Is(protocol.ActivityIdle)
		first := a.Finishes(a.Send("In the first conversation."))
		lab.Equal(t, "the start rests on more than the screen", lab.RestsOn(first, protocol.SourceTranscript) || lab.RestsOn(first, protocol.SourceHook), true)

		a.Submits(a.NewConversation)
		lab.Eventually(t, "a new conversation", func() bool { return !strings.Contains(a.Screen(), first.Turn.Reply) })
		a.Is(protocol.ActivityIdle).Submits("Typed by hand.")
		byHand := a.RequestWith("Typed by hand.")
		lab.Equal(t, "it went on from the first conversation", strings.Contains(byHand.After, first.Turn.Reply), false)
		a.Shows(answerTo(byHand.N))
		a.Is(protocol.ActivityIdle)

		a.Env = nil
		answer := continues(a.Restart(), answerTo(byHand.N))

		const draft = "a thought\nin two lines"
		a.Press(lab.Paste(draft))
		a.Shows("in two lines")
		w.Stop()
		w.Start()
		lab.Equal(t, "the draft that the stop saved", lab.Ask[protocol.Draft](w, "draft", "show", "a").Text, draft)
		a.Env = plain
		continues(a.Restart(), answer)
	})
}

func TestRestartAfterAStopFindsTheConversationOrKeepsItsID(t *testing.T) {
	for _, setBy := range []string{"terminal", "profile"} {
		t.Run(setBy, func(t *testing.T) {
			eachReal(t, func(t *testing.T, profile string) {
				w := open(t)
				a := w.Prepare(profile, "a")
				plain := a.Env
				name, value := moveAccount(a)
				if setBy == "terminal" {
					a.Env = append(slices.Clip(plain), name+"="+value)
				} else {
					w.WriteProfile(profile, fmt.Sprintf("[launch.env]\n%s = %q\n", name, value))
					w.Stop()
					w.Start()
				}
				answer := continues(a.Launch(), "")

				w.Stop()
				a.Env = append(slices.Clip(plain), "SECRET_KEY=hunter2")
				lab.Ask[any](w.With(a.Env...), "server", "restart")
				w.Start()
				answer = continues(a, answer)

				w.Stop()
				lab.Equal(t, "a secret is stored", strings.Contains(lab.ReadFile(t, w.Database()), "hunter2"), false)
				lab.Must(t, os.Rename(value, value+".away"))
				w.Start()
				lab.Contains(t, "the refusal", w.With(plain...).Refused(protocol.CodeSpawnFailed, "restart", "a"), "conversation", value)
				lab.Must(t, os.Rename(value+".away", value))
				continues(a.Restart(), answer)
			})
		})
	}
}

func TestRestartReturnsToTheWorktreeAndRepeatsNoPrompt(t *testing.T) {
	each(t, "claude codex gemini qwen copilot", func(t *testing.T, profile string) {
		w := open(t)
		w.MakeRepository()
		a := w.Prepare(profile, "a")
		args := []string{"-i", "The first prompt.", "--worktree"}
		switch profile {
		case "claude", "codex":
			args = args[1:]
		case "gemini":
			a.Edit(".gemini/settings.json", "{", `{"experimental": {"worktrees": true}, `)
		}
		first := a.Expect("The first prompt.")
		a.Launch(args...)
		folder := func(turn *lab.Turn) string {
			defer turn.End()
			file := filepath.Join(w.Scratch, fmt.Sprint("folder", turn.Request.N))
			turn.Permitted("pwd >" + file)
			return lab.ReadFile(t, file)
		}
		before := folder(first.Begun())
		lab.Contains(t, "the folder", before, "worktrees")
		a.Is(protocol.ActivityIdle)

		lab.Equal(t, "the folder after a restart", folder(a.Restart().Is(protocol.ActivityIdle).Work()), before)
		lab.Equal(t, "copies of the first prompt", a.Heard("The first prompt."), 1)
	})
}

func TestRestartSaysSoWhenTheAgentEndsAtOnce(t *testing.T) {
	w := open(t)
	a := w.Prepare("claude", "a")
	broken := filepath.Join(a.Home, "broken")
	a.Wrap("[ -e " + broken + " ] && echo Signed out. && exit 7")
	answer := continues(a.Launch(), "")
	lab.WriteFile(t, broken, "")
	oneLine(t, w.Run("restart", "a"), "exit code 7", "Signed out.")
	lab.Must(t, os.Remove(broken))
	continues(a.Restart(), answer)
}

func TestMessagesInAnAgentsOwnQueueGoInOnceAfterItsEnd(t *testing.T) {
	endings := map[string]func(*lab.Agent){
		"restart": func(*lab.Agent) {},
		"kill": func(a *lab.Agent) {
			lab.Must(a.T, syscall.Kill(-a.Pane().PID, syscall.SIGKILL))
			a.Is(protocol.ActivityExited)
		},
		"stop":   func(a *lab.Agent) { a.Window.Stop(); a.Window.Start() },
		"reboot": func(a *lab.Agent) { a.Window.Reboot(); a.Window.Start() },
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			profiles := "claude codex pi"
			if name == "restart" { // It has no transcript, so only a holder that outlives it has its word.
				profiles += " opencode"
			}
			each(t, profiles, func(t *testing.T, profile string) {
				w := open(t)
				a := w.Spawn(profile, "a")
				a.Work().Streams()
				var queued []protocol.Message
				for i := range 3 {
					queued = append(queued, lab.Await(w, a.Send(fmt.Sprintf("Queued %d.", i), "--now"), protocol.QueuedBehind))
				}
				end(a)
				a.Restart()
				last := -1
				for _, m := range queued {
					a.Starts(m)
					at := strings.Index(strings.Join(a.Prompts(), "\n"), lab.Header(m))
					lab.Equal(t, m.ID+" came after the one before it", at > last, true)
					last = at
				}
			})
		})
	}
}

func TestAQueueThatAShortPaneCutsOffGoesInOnce(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "")
		a := w.Spawn(profile, "a")
		for _, rows := range []int{11, 7} {
			for _, end := range []func(*lab.Turn){(*lab.Turn).End, func(*lab.Turn) { a.Restart() }} {
				a.ResizeTo(100, rows)
				turn := a.Work()
				var queued []protocol.Message
				for i := range 5 {
					queued = append(queued, lab.Await(w, a.Send(fmt.Sprintf("Queued %d.", i), "--now"), protocol.QueuedBehind))
				}
				end(turn)
				for _, m := range queued {
					a.Finishes(m)
					lab.Equal(t, m.ID+" was in doubt", lab.EverWas(w, m, protocol.Unknown), false)
				}
			}
		}
	})
}

func TestAMessageFromAnotherWindowGoesInOnceAfterItsAgentsEnd(t *testing.T) {
	r := newMachine(t)
	here, there := r.Window("here"), r.Window("there")
	a := there.Spawn("claude", "a")
	a.Work().Streams()
	m := lab.Await(here, here.Send("there/a", "Queued over there."), protocol.QueuedBehind)
	lab.Must(t, syscall.Kill(-a.Pane().PID, syscall.SIGKILL))
	lab.Await(here, m, protocol.HoldRemoteAck)
	a.Restart().Starts(m)
	lab.Await(here, m, protocol.ReceivedAndStarted)
}

func TestASenderIsToldOfAMessageThatEndedWithItsAgentUnproven(t *testing.T) {
	w := open(t)
	lead := w.Spawn("demo", "lead", "--turn", "10ms")
	a := w.Spawn("claude", "a")
	a.Work().Streams()
	m := lab.Await(w, lead.SendTo("a", "Queued, with no record left."), protocol.QueuedBehind)
	lab.Must(t, os.RemoveAll(filepath.Join(a.Home, ".claude", "projects")))
	lab.Must(t, syscall.Kill(-a.Pane().PID, syscall.SIGKILL))
	lab.Await(w, m, protocol.Unknown)
	lab.Contains(t, "the notice", lead.PromptWith("may not have been heard"), m.ID)
}

// An agent asks its model before it writes the prompt down.
func TestAnEndOnTheHeelsOfEnterRepeatsNothing(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		a.Finishes(a.Send("So that there is a transcript."))
		for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL} {
			body, pid := fmt.Sprint("Cut short by ", signal), a.Pane().PID
			u := a.Expect(body)
			m := a.BeginSending(protocol.SendParams{Body: body})
			u.Begun()
			lab.Must(t, syscall.Kill(-pid, signal))
			a.Is(protocol.ActivityExited).Restart().Finishes(a.Send(fmt.Sprint("After ", signal)))
			lab.Equal(t, "it was typed again", strings.Count(fmt.Sprint(w.Current(m).Timeline), " delivering "), 1)
		}
	})
}
