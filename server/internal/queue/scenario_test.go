package queue_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
	"wilco/server/internal/config"
	"wilco/server/internal/queue"
)

// TestScenarios plays the files in testdata; testdata/README.md has their language.
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(string(text), "\n")
		for at, line := range lines {
			if title, ok := strings.CutPrefix(line, "== "); ok {
				t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+title, func(t *testing.T) { play(t, file, lines, at+1) })
			}
		}
	}
}

// A scenario is a world whose messages have names.
type scenario struct {
	*window
	names map[string]string
}

type located struct {
	*testing.T
	at string
}

func (l *located) Fatalf(format string, args ...any) {
	l.T.Fatalf("%s\n%s", l.at, fmt.Sprintf(format, args...))
}

var word = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)

func play(t *testing.T, file string, lines []string, at int) {
	where := &located{T: t}
	s := &scenario{newWorld(where).window("here"), map[string]string{}}
	for ; at < len(lines) && !strings.HasPrefix(lines[at], "== "); at++ {
		where.at = fmt.Sprintf("%s:%d: %s", file, at+1, lines[at])
		line, refusal, refused := strings.Cut(lines[at], " => ")
		words := word.FindAllString(line, -1)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		for i, w := range words {
			if text, err := strconv.Unquote(w); err == nil {
				words[i] = text
			}
		}
		err := s.do(words[0], words[1:])
		s.settle()
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), refusal) {
			where.Fatalf("got: %v", err)
		}
	}
}

func (s *scenario) do(verb string, args []string) error {
	switch verb {
	case "?":
		return s.check(args[0], args[1], args[2:])
	case "wait":
		d, err := time.ParseDuration(args[0])
		s.pass(d)
		return err
	case "set":
		return s.set(strings.Join(args, "\n"))
	case "window":
		s.window = s.world.window(args[0])
	case "link":
		if s.cut, s.delaying = args[0] == "cut", args[0] == "slow"; args[0] == "back" {
			s.mend()
		}
	case "pause", "resume":
		s.pause(verb == "pause")
	case "fault":
		s.machine.Fault(args[0])
	case "crash":
		s.crash()
	case "start":
		kind, slow := strings.CutPrefix(args[1], "slow-")
		a := &fakeAgent{traits: kinds[kind]}
		if slow {
			a.traits.EnterPause = time.Second
		}
		s.start(args[0], a)
		return s.agentDoes(s.agents[args[0]], args[2:])
	case "exit":
		s.exit(args[0])
	case "close":
		s.machine.Removed(s.now, args[0])
		delete(s.agents, args[0])
	case "rename":
		s.machine.Renamed(s.now, args[0], args[1])
		s.agents[args[1]] = s.agents[args[0]]
		delete(s.agents, args[0])
	case "agent":
		return s.agentDoes(s.agents[args[0]], args[1:])
	case "person":
		return s.personDoes(s.agents[args[0]], args[1], args[2:])
	case "send":
		return s.sendNamed(args)
	case "inbox":
		for _, msg := range s.machine.Inbox(s.now, args[0]) {
			s.machine.HandOver(s.now, msg)
		}
	case "submit-draft":
		return s.ask(args[0], func() error { return s.machine.SubmitDraft(s.now, args[0]) })
	case "set-aside":
		return s.setDraftAside(args[0])
	case "restore":
		return s.ask(args[0], func() error { return s.machine.RestoreDraft(s.now, args[0], s.drafts[args[0]]) })
	case "answer":
		return s.answer
	default:
		return s.actOn(verb, s.named(args[0]))
	}
	return nil
}

func (s *scenario) set(toml string) error {
	settings, problems := config.Parse([]byte(toml))
	if len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	s.settings = settings
	for _, w := range s.windows {
		w.machine.Configure(settings)
	}
	return nil
}

func (s *scenario) actOn(verb string, msg *queue.Message) error {
	jobs := map[string]func(time.Time, *queue.Message) error{
		"submit": s.machine.Submit, "discard": s.machine.Discard, "paste-anyway": s.machine.PasteAnyway,
	}
	switch {
	case jobs[verb] != nil:
		return s.ask(msg.To, func() error { return jobs[verb](s.now, msg) })
	case verb == "withdraw":
		return s.machine.Withdraw(s.now, msg)
	case verb == "release":
		return s.machine.Release(s.now, msg)
	}
	return fmt.Errorf("no verb %q", verb)
}

func (s *scenario) sendNamed(args []string) error {
	from, to, _ := strings.Cut(args[1], ">")
	msg := &queue.Message{From: from, To: to, Body: "text of " + args[0], Now: slices.Contains(args, "--now"), NoSubmit: slices.Contains(args, "--no-submit")}
	if len(args) > 2 && !strings.HasPrefix(args[2], "--") {
		msg.Body = args[2]
	}
	id, err := s.send(msg, slices.Contains(args, "--force"))
	s.names[args[0]] = id
	return err
}

func (s *scenario) agentDoes(a *fakeAgent, acts []string) error {
	switches := map[string]*bool{
		"starting": &a.starting, "working": &a.working, "menu": &a.menu, "frozen": &a.frozen, "slow-hook": &a.slowHook, "drops": &a.drops,
		"no-transcript": &a.noTranscript, "truncates": &a.truncates, "scrolls-away": &a.forgets, "ignores-stash": &a.deafToStash,
		"completes": &a.completing,
	}
	events := map[string]func(){
		"ends-turn":        func() { a.endTurn(protocol.OutcomeEnded, "the reply") },
		"fails-turn":       func() { a.endTurn(protocol.OutcomeError, "") },
		"goes-idle":        func() { a.working = false },
		"ends-hook":        a.finishHook,
		"permission":       func() { a.dialog = classify.Permission },
		"question":         func() { a.dialog = classify.Question },
		"compacts":         func() { a.dialog = "compaction" },
		"ready":            func() { a.starting, a.menu, a.completing, a.dialog = false, false, false, "" },
		"empties":          func() { a.composer = nil },
		"swallows":         func() { a.swallow++ },
		"thaws":            a.thaw,
		"unseen":           func() { s.lagging = true },
		"loses-transcript": func() { a.transcript = nil },
		"uses-tool":        func() { a.facts = append(a.facts, classify.Fact{Kind: classify.Replied, UsedTool: true}) },
		"animates":         func() {},
	}
	for _, act := range acts {
		switch {
		case switches[act] != nil:
			*switches[act] = true
		case events[act] != nil:
			events[act]()
		default:
			return fmt.Errorf("no agent act %q", act)
		}
	}
	a.redrawn = true
	return nil
}

func (s *scenario) personDoes(a *fakeAgent, act string, args []string) error {
	switch act {
	case "types":
		a.key(s.now, false, func() { a.typed(args[0]) })
	case "enter":
		a.key(s.now, true, a.submit)
	case "up":
		a.key(s.now, false, a.recall)
	case "stashes":
		a.key(s.now, false, func() { a.composer, a.stash = nil, a.composer })
	case "ctrl-c":
		a.keyAtOnce(s.now, false, func() { a.composer = nil })
	case "esc":
		a.keyAtOnce(s.now, false, a.takeBack)
	default:
		return fmt.Errorf("no person's act %q", act)
	}
	return nil
}

// named returns the message of that name, or for "notice" the latest one.
func (s *scenario) named(name string) *queue.Message {
	id := s.names[name]
	for _, msg := range s.messages() {
		if name == "notice" && msg.Notice != "" {
			id = msg.ID
		}
	}
	if s.disk[id] == nil {
		s.t.Fatalf("no message %s in window %s", name, s.name)
	}
	return s.message(id)
}

func (s *scenario) nameOf(text string) string {
	id := idIn(text)
	for _, name := range inOrder(s.names) {
		if id != "" && s.names[name] == id {
			return name
		}
	}
	if id != "" {
		return "notice"
	}
	return text
}

// check compares one property of a message or a pane with what the scenario expects.
func (s *scenario) check(subject, property string, want []string) error {
	var got any
	if _, isMessage := s.names[subject]; isMessage || subject == "notice" {
		msg := s.named(subject).Describe()
		if got = s.messageProperty(msg, property); got == nil {
			state := msg.Timeline[len(msg.Timeline)-1].State
			if state != property || len(want) > 0 && !strings.Contains(msg.Summary+" "+msg.Advice, want[0]) {
				return fmt.Errorf("%s: %s %s", state, msg.Summary, msg.Advice)
			}
			return nil
		}
	} else {
		got = s.paneProperty(subject, property)
	}
	text := strings.Trim(fmt.Sprint(got), "[]")
	if text == strings.Join(want, " ") || property == "says" && strings.Contains(text, want[0]) {
		return nil
	}
	return errors.New(text)
}

func (s *scenario) messageProperty(msg protocol.Message, property string) any {
	switch property {
	case "actions":
		return msg.Actions
	case "ahead":
		return *msg.Ahead
	case "depth":
		return *msg.Delivery.QueueDepth
	case "reason":
		return msg.Reason
	case "turn":
		return []any{msg.Turn.Outcome, msg.Turn.Reply}
	case "says":
		return msg.Body
	case "to":
		return msg.To
	case "attention":
		return msg.Attention
	case "is":
		return s.nameOf("[Wilco MSG] id: " + msg.ID)
	case "timeline":
		var states []string
		for _, change := range msg.Timeline {
			states = append(states, change.State)
		}
		return states
	}
	return nil
}

func (s *scenario) paneProperty(name, property string) any {
	a := s.agents[name]
	if a == nil {
		a = s.lost[name]
	}
	var list []string
	switch property {
	case "state":
		return s.machine.Pane(name).Delivery.State
	case "typing":
		return s.machine.Pane(name).Typing
	case "enters":
		return a.enters
	case "saved":
		return s.drafts[name]
	case "composer":
		for _, p := range a.composer {
			list = append(list, s.nameOf(p.text))
		}
	case "heard":
		for _, text := range a.heard {
			list = append(list, s.nameOf(text))
		}
	case "pasted":
		for _, id := range a.pasted {
			list = append(list, s.nameOf("[Wilco MSG] id: "+id))
		}
	case "notices":
		for _, msg := range s.messages() {
			if msg.Notice != "" && msg.To == name {
				list = append(list, string(msg.Notice))
			}
		}
	default:
		s.t.Fatalf("no property %q", property)
	}
	return list
}
