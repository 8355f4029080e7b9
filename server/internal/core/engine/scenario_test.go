package engine_test

import (
	"cmp"
	"encoding/json"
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
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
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
	// job is the reply to the last thing that a person asked for in a composer.
	job *engine.Reply
	// waiting is the reply to the last wait.
	waiting *engine.Reply
	// last has the last agent of each name.
	last map[string]*fakeAgent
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
	s := &scenario{window: newWorld(where).window("here"), names: map[string]string{}, last: map[string]*fakeAgent{}}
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

func (s *scenario) do(verb string, args []string) (err error) {
	switch verb {
	case "?":
		return s.check(args[0], args[1], args[2:])
	case "wait":
		d, err := config.ParseDuration(args[0])
		s.pass(d)
		return err
	case "set":
		return s.set(strings.Join(args, "\n"))
	case "window":
		s.window = s.world.window(args[0])
	case "link":
		if s.cut, s.slow = args[0] == "cut" || args[0] == "away", args[0] == "slow"; args[0] == "back" {
			s.mend()
		} else if args[0] == "away" {
			s.awaySince = s.now
		}
	case "skew":
		s.skew, err = time.ParseDuration(args[0])
		s.reconnect()
		return err
	case "rejoin":
		s.machine = args[0]
	case "forge":
		return s.forge(args[0], args[1], args[2])
	case "disk":
		s.disk.failing = args[0] == "full"
	case "crash":
		s.crash()
	case "kill":
		s.kill()
	case "boot":
		s.boot()
	case "reboot":
		s.reboot()
	case "lose":
		s.lose(s.agent(args[0]))
	case "stall":
		s.stalled = s.agent(args[0])
	case "unstall":
		s.observed, s.stalled = append(s.observed, engine.Silent{Run: s.stalled.run}), nil
	case "race":
		a := s.agent(args[0])
		a.race = func() { _ = s.agentDoes(a, args[1:]) }
	case "start":
		return s.startNamed(args[0], args[1], args[2:])
	case "exit":
		s.exit(s.agent(args[0]))
	case "agent":
		return s.agentDoes(s.agent(args[0]), args[1:])
	case "person":
		return s.personDoes(s.agent(args[0]), args[1], args[2:])
	case "send":
		return s.sendNamed(args)
	case "answer":
		if result, ok := s.job.Result.(protocol.AnswerResult); ok && s.job.Err == nil && !result.Taken {
			return errors.New(result.Summary)
		}
		return s.job.Err
	case "times":
		n, _ := strconv.Atoi(args[0])
		for ; n > 0 && err == nil; n-- {
			err = s.do(args[1], args[2:])
		}
		return err
	case "as":
		return s.request(args[0], args[1], args[2:])
	default:
		return s.request(protocol.Person, verb, args)
	}
	return nil
}

func (s *scenario) request(caller, verb string, args []string) (err error) {
	args = append(args, "", "", "")
	w, pane := s.window, protocol.PaneParams{Pane: args[0]}
	onMessage := map[string]protocol.Method[protocol.IDParams, protocol.Message]{
		"submit": protocol.MessageSubmit, "discard": protocol.MessageDiscard, "paste-anyway": protocol.MessagePasteAnyway,
		"withdraw": protocol.MessageWithdraw, "release": protocol.MessageRelease, "resend": protocol.MessageResend,
	}
	switch verb {
	case "pause":
		s.job = begin(w, caller, protocol.WindowPause, protocol.Empty{})
	case "resume":
		s.job = begin(w, caller, protocol.WindowResume, protocol.Empty{})
	case "spawn":
		s.job = begin(w, caller, protocol.PaneSpawn, protocol.SpawnParams{
			Name: args[0], Agent: args[1], Args: strings.Fields(args[2]), Terminal: protocol.Terminal{Env: []string{"OWNER=" + caller}},
		})
	case "close":
		s.job = begin(w, caller, protocol.PaneClose, protocol.CloseParams{Pane: args[0]})
	case "restart":
		s.job = begin(w, caller, protocol.PaneRestart, protocol.RestartParams{
			Pane: args[0], IfEnded: args[1] == "--if-ended", Terminal: protocol.Terminal{Env: []string{"OWNER=restart"}},
		})
	case "read":
		s.job = begin(w, caller, protocol.MessageTaken, protocol.TakenParams{IDs: []string{s.named(args[0]).ID}, Outcome: protocol.TakingRead})
	case "look":
		s.job = begin(w, caller, protocol.PaneSeen, pane)
	case "dismiss":
		s.job = begin(w, caller, protocol.PaneDismiss, protocol.DismissParams{Pane: args[0], Error: args[1]})
	case "erase-all":
		s.job = begin(w, caller, protocol.MessageErase, protocol.EraseParams{Before: s.now})
	case "rename":
		s.job = begin(w, caller, protocol.PaneRename, protocol.RenameParams{Pane: args[0], Name: args[1]})
	case "inbox":
		taken, _ := call(w, args[0], protocol.MessageInbox, protocol.InboxParams{Take: true})
		s.job = begin(w, args[0], protocol.MessageTaken, protocol.Taken(taken, protocol.TakingRead))
	case "submit-draft":
		s.agent(args[0]).submitsDraft = true
		s.job = begin(w, caller, protocol.PaneSubmit, pane)
	case "set-aside":
		s.job = begin(w, caller, protocol.PaneSetDraftAside, pane)
	case "restore":
		s.job = begin(w, caller, protocol.PaneRestoreDraft, pane)
	case "assign":
		s.job = begin(w, caller, protocol.TaskCreate, protocol.TaskCreateParams{Title: "Work", Assign: args[0], After: strings.Fields(args[1])})
	case "reassign":
		s.job = begin(w, caller, protocol.TaskUpdate, protocol.TaskUpdateParams{ID: args[0], Assign: args[1]})
	case "after":
		s.job = begin(w, caller, protocol.TaskUpdate, protocol.TaskUpdateParams{ID: args[0], After: strings.Fields(args[1])})
	case "await-tasks":
		s.job = begin(w, caller, protocol.TaskWait, protocol.TaskWaitParams{IDs: strings.Fields(args[0]), TimeoutMS: time.Hour.Milliseconds()})
		s.waiting = s.job
	case "await":
		s.job = begin(w, caller, protocol.PaneWait, protocol.PaneWaitParams{Panes: strings.Fields(args[0]), Until: protocol.Condition(args[1])})
		s.waiting = s.job
	case "stop":
		s.job = begin(w, caller, protocol.PaneStop, protocol.StopParams{Panes: strings.Fields(args[0])})
	case "update":
		s.job = begin(w, caller, protocol.TaskUpdate, protocol.TaskUpdateParams{ID: args[0], State: protocol.TaskState(args[1]), Note: args[2]})
	case "allow", "deny":
		s.job = begin(w, caller, protocol.PaneAnswer, protocol.AnswerParams{ID: args[0], Options: []string{verb}})
	case "command":
		s.job = begin(w, caller, protocol.PaneCommand, protocol.CommandParams{Pane: args[1], Command: args[2]})
		if all := s.disk.all(); len(all) > 0 {
			s.names[args[0]] = all[len(all)-1].ID
		}
	case "erase":
		s.job = begin(w, caller, protocol.MessageErase, protocol.EraseParams{IDs: []string{s.named(args[0]).ID}})
	default:
		s.job = begin(w, caller, onMessage[verb], protocol.IDParams{ID: s.named(args[0]).ID})
	}
	if s.settle(); errors.Is(s.job.Err, errNoReply) {
		return nil
	}
	return s.job.Err
}

func (s *scenario) set(toml string) error {
	settings, problems := config.Parse([]byte(toml))
	if len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	s.settings = settings
	for _, w := range s.windows {
		w.apply(w.configured())
	}
	return nil
}

func (s *scenario) startNamed(name, kind string, acts []string) error {
	kind, slow := strings.CutPrefix(kind, "slow-")
	a := &fakeAgent{traits: kinds[kind]}
	if slow {
		a.traits.EnterPause = time.Second
	}
	err := errors.Join(s.agentDoes(a, acts), s.start(name, kind, a))
	s.last[name] = s.agent(name)
	return err
}

func (s *scenario) sendNamed(args []string) error {
	from, to, _ := strings.Cut(args[1], ">")
	params := protocol.SendParams{
		To: to, Body: "text of " + args[0],
		Now: slices.Contains(args, "--now"), NoSubmit: slices.Contains(args, "--no-submit"), Force: slices.Contains(args, "--force"),
		NoAnswer: slices.Contains(args, "--no-answer"),
	}
	if len(args) > 2 && !strings.HasPrefix(args[2], "--") {
		params.Body = args[2]
	}
	if at := slices.Index(args, "--reply-to"); at >= 0 {
		params.ReplyTo = s.named(args[at+1]).ID
	}
	if at := slices.Index(args, "--key"); at >= 0 {
		params.Key = args[at+1]
	}
	earlier := len(s.disk.messages)
	m, err := call(s.window, from, protocol.MessageSend, params)
	if errors.Is(err, errNoReply) {
		m.ID, err = s.disk.all()[earlier].ID, nil
	}
	s.names[args[0]] = m.ID
	return err
}

// forge has this window get an offer that no Wilco would make. Its JSON may name a message as $m1, and a pane's id as $a.
func (s *scenario) forge(name, from, text string) error {
	text = os.Expand(strings.ReplaceAll(text, "'", `"`), func(name string) string { return cmp.Or(s.names[name], s.pane(name).ID) })
	sender := s.world.window(from)
	offer := protocol.Offer{
		ID: s.newID(engine.NewIDs{Letters: core.MachineIDLetters, Mark: core.MachineMark(sender.machine)}), From: "user", Body: "text of " + name, Expires: s.now.Add(time.Hour),
	}
	err := json.Unmarshal([]byte(text), &offer)
	s.names[name] = offer.ID
	s.apply(engine.Received{Packet: protocol.Packet{From: s.nameFor(sender), Offer: &offer}})
	return err
}

func (s *scenario) agentDoes(a *fakeAgent, acts []string) error {
	switches := map[string]*bool{
		"starting": &a.starting, "working": &a.working, "menu": &a.menu, "frozen": &a.frozen, "slow-hook": &a.slowHook, "drops": &a.drops,
		"no-transcript": &a.noTranscript, "truncates": &a.truncates, "scrolls-away": &a.forgets, "ignores-stash": &a.deafToStash,
		"completes": &a.completing, "deaf": &a.deaf, "opening": &a.opening, "records-late": &a.recordsLate, "opens-menus": &a.opensMenus,
	}
	events := map[string]func(){
		"ends-turn":        func() { a.endTurn(protocol.OutcomeEnded, "the reply") },
		"fails-turn":       func() { a.endTurn(protocol.OutcomeError, "") },
		"goes-idle":        func() { a.working = false },
		"ends-hook":        a.finishHook,
		"permission":       func() { a.dialog = evidence.Permission },
		"asks":             func() { a.working, a.dialog, a.asks = true, evidence.Permission, a.asks+1 },
		"question":         func() { a.dialog = evidence.Question },
		"editor":           func() { a.dialog = evidence.Editor },
		"loads-draft":      func() { a.typed("from the editor") },
		"compacts":         func() { a.dialog = "compaction" },
		"ready":            func() { a.starting, a.menu, a.completing, a.dialog = false, false, false, "" },
		"takes-unrecorded": func() { a.turn, a.backlog = a.backlog[0], a.backlog[1:] },
		"empties":          func() { a.composer = nil },
		"keeps-a-line":     a.keepFirstLine,
		"swallows":         func() { a.swallow++ },
		"thaws":            a.thaw,
		"unseen":           func() { s.lagging = true },
		"seen":             func() { s.lagging = false },
		"heard-only":       func() { s.observed, a.facts = append(s.observed, engine.Heard{Run: a.run, Facts: a.facts}), nil },
		"loses-transcript": func() { a.transcript = nil },
		"uses-tool":        func() { a.facts = append(a.facts, evidence.Fact{Kind: evidence.Replied, UsedTool: true}) },
		"moves":            func() { a.record(evidence.Conversation, "another", "") },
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
	case "looks", "leaves":
		a.input.Watched, a.redrawn = act == "looks", true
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
