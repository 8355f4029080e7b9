package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

var (
	races    = flag.Int("prompt.races", 2, "how often an answer races the person's key, on each agent")
	raceSeed = flag.Uint64("prompt.seed", 1, "fixes the answers and their delays")
	fullSize = flag.Bool("prompt.full", false, "play every kind of prompt at 100x30 too")
)

// asking starts an agent that asks before every command, edit and use of Wilco's spawn tool.
func asking(w *lab.Window, profile string) *lab.Agent {
	w.T.Helper()
	a := w.Prepare(profile, "a").SetUp()
	args := a.Asking
	switch profile {
	case "codex":
		args = append(slices.Clone(args), "--sandbox", "read-only")
	case "opencode", "kilo":
		a.Edit(fmt.Sprintf(".config/%s/%[1]s.json", profile), `"bash": "ask"`, `"bash": "ask", "edit": "ask"`)
	}
	return a.Launch(args...).Is(protocol.ActivityIdle)
}

// guards has the model ask to run a long command, and returns its prompt.
func guards(u *lab.Turn) (asked protocol.Prompt, ran func() bool) {
	a := u.Agent
	a.T.Helper()
	file := fmt.Sprintf("guarded-%d", u.Request.N)
	command := "touch " + strings.Repeat("a-long-name-", 12) + file + " " + file
	u.Calls(stub.Call{Command: command, Escalate: true})
	asked = a.Asked(file)
	lab.Equal(a.T, "the prompt's text", asked.Text, command)
	lab.Equal(a.T, "its kind", asked.Kind, protocol.PromptPermission)
	return asked, func() bool { return lab.Exists(filepath.Join(a.Window.Root, file)) }
}

// goesOn is for after a denial with no reason, which ends some agents' turns.
func goesOn(u *lab.Turn) *lab.Turn {
	a := u.Agent
	a.T.Helper()
	lab.Eventually(a.T, "the turn to end or go on", func() bool { return u.Came() || isIdle(a.Pane()) })
	if u.Came() {
		return u.Begun()
	}
	a.Model.Remove(u.Gate)
	return a.Work()
}

func TestPromptsAreAnsweredFromOutside(t *testing.T) {
	eachWithKilo(t, allReal, func(t *testing.T, profile string) {
		w := open(t)
		a := asking(w, profile)
		turn := answersCommands(racesThePerson(a.Work()))
		answersTheRest := func(turn *lab.Turn) *lab.Turn { return answersQuestions(answersTools(turn)) }
		if profile == "pi" {
			answersTheRest = answersLists
		}
		if *fullSize {
			turn = answersTheRest(turn)
		}
		a.ResizeTo(40, 11)
		turn = answersTheRest(answersCommands(turn))
		turn.End()
		a.Is(protocol.ActivityIdle)
		lab.Equal(t, "a prompt at rest", a.Pane().Prompt, nil)
		if !slices.Contains([]string{"opencode", "kilo", "pi"}, profile) { // They have no approval but a question.
			answersPlans(a)
		}
	})
}

func answersCommands(turn *lab.Turn) *lab.Turn {
	a := turn.Agent
	t, w := a.T, a.Window
	asked, ran := guards(turn)
	a.AsPane().Refused(protocol.CodeForbidden, "answer", asked.ID, "allow")
	w.Refused(protocol.CodeNotFound, "answer", asked.ID, "maybe")
	lab.Contains(t, "the list", w.Output("answer"), asked.ID, "guarded-", "allow", "deny")
	lab.Equal(t, "it ran unasked", ran(), false)
	w.Answers(asked, " Allow")
	turn.Result()
	lab.Equal(t, "it ran once allowed", ran(), true)

	next, ran := guards(turn)
	w.Refused(protocol.CodeNotFound, "answer", asked.ID, "allow")
	if next.FreeText {
		w.Answers(next, "deny", "--text", "Use make instead")
		lab.Contains(t, "what the model is told", turn.Result(), "Use make instead")
	} else {
		w.Refused(protocol.CodeInvalidParams, "answer", next.ID, "deny", "--text", "Use make instead")
		w.Answers(next, "deny")
		turn = goesOn(turn)
	}
	lab.Equal(t, "it ran though denied", ran(), false)
	return turn
}

func answersTools(turn *lab.Turn) *lab.Turn {
	a := turn.Agent
	t, w := a.T, a.Window
	file := filepath.Join(w.Root, fmt.Sprintf("notes-%d.txt", turn.Request.N))
	lab.WriteFile(t, file, "one\ntwo\nthree\n")
	turn.Calls(stub.Call{File: file})
	turn.Result()
	turn.Calls(stub.Call{File: file, Old: "two", New: "deux\nzwei"})
	asked := a.Asked("zwei")
	lab.Contains(t, "the diff", asked.Text, filepath.Base(file), "\n-two\n+deux\n+zwei\n")
	w.Answers(asked, "allow")
	turn.Result()
	lab.Equal(t, "the file", lab.ReadFile(t, file), "one\ndeux\nzwei\nthree\n")

	name := fmt.Sprintf("worker%d", turn.Request.N)
	turn.Calls(stub.Call{Server: "wilco", Tool: "spawn", Arguments: arguments{"agent": "demo", "name": name}})
	w.Answers(a.Asked(name), "allow")
	turn.Result()
	w.Output("close", name)
	return turn
}

func answersQuestions(turn *lab.Turn) *lab.Turn {
	a := turn.Agent
	t, w := a.T, a.Window
	toppings, picks := stub.Toppings, []string{"capers", "1"}
	if a.Profile == "codex" {
		toppings.Several, picks = false, picks[:1]
	}
	turn.Calls(*stub.Asks(stub.Colour, toppings, stub.Size))
	first := a.Asked(stub.Colour.Text)
	lab.Equal(t, "its kind", first.Kind, protocol.PromptQuestion)
	w.Refused(protocol.CodeInvalidParams, "answer", first.ID, "1", "2")
	second := w.Answers(first, "2").Next
	w.Refused(protocol.CodeNotFound, "answer", first.ID, "1")
	lab.Equal(t, "it takes several", second.Several, toppings.Several)
	w.Answers(*w.Answers(*second, picks...).Next, "--text", "Größer, 大")
	result := turn.Result()
	lab.Contains(t, "the answers", result, "Blue", "Capers", "Größer, 大")
	lab.Equal(t, "olives were picked", strings.Contains(result, "Olives"), toppings.Several)
	lab.Equal(t, "others were picked", strings.Contains(result, "Red") || strings.Contains(result, "Basil"), false)

	alone := toppings
	alone.Text = "Which ones now?"
	turn.Calls(*stub.Asks(alone))
	w.Answers(a.Asked(alone.Text), "Basil")
	lab.Contains(t, "the answer", turn.Result(), "Basil")
	return turn
}

// answersLists is for Pi, whose extensions can ask only for a yes or for one of a list.
func answersLists(turn *lab.Turn) *lab.Turn {
	a := turn.Agent
	t, w := a.T, a.Window
	turn.Calls(*stub.Asks(stub.Colour, stub.Toppings))
	first := a.Asked(stub.Colour.Text)
	lab.Equal(t, "its kind", first.Kind, protocol.PromptQuestion)
	w.Refused(protocol.CodeInvalidParams, "answer", first.ID, "--text", "Mauve")
	w.Answers(first, "2")
	second := a.Asked(stub.Toppings.Text)
	w.Refused(protocol.CodeNotFound, "answer", first.ID, "1")
	w.Answers(second, "capers")
	lab.Equal(t, "the answers", turn.Result(), "Blue, Capers")
	return turn
}

func answersPlans(a *lab.Agent) {
	t, w := a.T, a.Window
	const steps = "Paint the shed"
	lab.Await(w, lab.Ask[protocol.Message](w, "command", a.Name, "/plan"), protocol.ReceivedNotStarted)
	turn, plan := a.Work(), stub.Call{Plan: steps}
	switch a.Profile { // These keep the plan in a file.
	case "claude":
		path := regexp.MustCompile(`/\S+/plans/\S+\.md`).FindString(turn.Request.Text())
		lab.WriteFile(t, path, steps)
	case "gemini":
		chats, _ := filepath.Glob(filepath.Join(a.Home, ".gemini/tmp/*/chats/*.jsonl"))
		lab.WriteFile(t, filepath.Join(chats[0], "../..", gjson.Get(lab.ReadFile(t, chats[0]), "sessionId").Str, "plans/shed.md"), steps)
		plan.Plan = "shed.md"
	}
	turn.Calls(plan)
	asked := a.Asked(steps)
	lab.Equal(t, "its kind", asked.Kind, protocol.PromptPlan)
	w.Answers(asked, "deny")

	turn = goesOn(turn)
	turn.Calls(plan)
	again := a.Asked(steps)
	lab.Equal(t, "the id is the last plan's", again.ID == asked.ID, false)
	w.Answers(again, "allow")
	goAhead := regexp.MustCompile(`(?i)approved|Implement the plan`)
	lab.Eventually(t, "the model to be told to go ahead", func() bool {
		return slices.ContainsFunc(a.Log()[turn.Request.N:], func(r stub.Request) bool {
			return r.Turn && goAhead.MatchString(r.Text())
		})
	})
}

// Each command's prompt follows straight on the last one's result, so a second answer would run a command that nobody allowed.
func racesThePerson(turn *lab.Turn) *lab.Turn {
	a := turn.Agent
	t, w := a.T, a.Window
	a.Press("")
	dice, won := rand.New(rand.NewPCG(*raceSeed, 0)), 0
	var denied []func() bool
	for round := range *races {
		asked, ran := guards(turn)
		lab.Throughout(t, lab.AWhile*6/5, "the command waits", func() bool { return !ran() && a.Pane().Prompt != nil })

		ours := []string{protocol.Allow, protocol.Allow, protocol.Deny}[dice.IntN(3)]
		// The person is first in one round, and second in the next, by up to 150 ms and mostly by far less.
		lead := time.Duration(dice.ExpFloat64()*float64(20*time.Millisecond)) % (150 * time.Millisecond) * time.Duration(1-round%2*2)
		pressed := make(chan struct{})
		time.AfterFunc(-lead, func() {
			defer close(pressed)
			_, _ = a.Terminal.TTY.WriteString(a.Allow[0])
		})
		time.Sleep(lead)
		result, err := client.Call(t.Context(), w.Conn, protocol.PaneAnswer, protocol.AnswerParams{ID: asked.ID, Options: []string{ours}})
		<-pressed
		if err == nil {
			won++
			lab.Equal(t, fmt.Sprintf("round %d was taken", round), result.Taken, true)
		}
		if err == nil && ours == protocol.Deny {
			denied, turn = append(denied, ran), goesOn(turn)
		} else {
			turn.Result()
			lab.Equal(t, fmt.Sprintf("round %d ran, after %v", round, err), ran(), true)
		}
		lab.Equal(t, "a key is in the composer", a.Pane().Draft, false)
	}
	lab.Equal(t, "a denied command ran", slices.ContainsFunc(denied, func(ran func() bool) bool { return ran() }), false)
	t.Logf("%s: %d races, of which the answer won %d", a.Profile, *races, won)
	return turn
}
