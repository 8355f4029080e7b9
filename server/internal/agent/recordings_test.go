package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/pty/cast"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

var realAgents = []string{"claude", "codex", "gemini", "opencode", "qwen", "copilot", "pi", "kilo"}

const sharedRecordings = "../../../pty/screen/testdata/recordings/"

// recordings are of the real programs. Those in testdata have a marker at each screen of interest.
func recordings(t testing.TB, agent string) []string {
	var paths []string
	for _, dir := range []string{sharedRecordings, "testdata/screens"} {
		found, _ := filepath.Glob(filepath.Join(dir, agent+"-*.cast.gz"))
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		t.Fatalf("no recordings of %s", agent)
	}
	return paths
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".cast.gz") }

// replay calls frame for each finished frame, and mark at each marker and at the end.
func replay(t testing.TB, path string, frame func(*screen.Screen), mark func(label string)) {
	recording, err := cast.Open(path)
	must(t, err)
	s := screen.New(recording.Cols, recording.Rows, 0)
	for _, event := range recording.Events {
		switch event.Kind {
		case cast.Output:
			if _, _ = s.Write([]byte(event.Data)); finished(s) {
				frame(s)
			}
		case cast.Resize:
			s.Resize(event.Cols, event.Rows)
		case cast.Marker:
			mark(event.Data)
		}
	}
	mark("end")
}

func finished(s *screen.Screen) bool { return s.AtBoundary() && !s.Modes().Synchronized }

func lastScreen(t testing.TB, path string) (last *screen.Screen) {
	replay(t, path, func(s *screen.Screen) { last = s }, func(string) {})
	return last
}

func describe(v evidence.View) string {
	words := []string{string(v.Activity)}
	add := func(holds bool, format string, args ...any) {
		if holds {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	c := v.Composer
	add(v.Dialog != "", "on %s", v.Dialog)
	add(v.Outcome != "", "turn %s", v.Outcome)
	add(v.Preparing, "preparing")
	add(c.Visible, "composer %s", excerpt(c.Text))
	add(c.Visible && !c.Focused, "unfocused")
	add(c.Clipped, "clipped")
	add(c.Collapsed > 0, "%d collapsed", c.Collapsed)
	add(c.OnlyCollapsed, "and nothing else")
	add(c.Stashed, "stashed")
	add(v.Backlog.Exact, "queue %d", v.Backlog.Depth)
	add(!v.Backlog.Exact && v.Backlog.Depth > 0, "queue %d or more", v.Backlog.Depth)
	for _, m := range v.Mentions {
		add(m.Position == evidence.InHistory, "%s submitted", m.ID)
		add(m.Position == evidence.InBacklog, "%s behind %d", m.ID, m.Ahead)
		add(m.Position == evidence.Answered, "%s answered", m.ID)
	}
	return strings.Join(words, ", ")
}

func excerpt(text string) string {
	if runes := []rune(text); len(runes) > 90 {
		return fmt.Sprintf("%q…%q", string(runes[:45]), string(runes[len(runes)-25:]))
	}
	return fmt.Sprintf("%q", text)
}

// TestRecordings holds the frames to the rules of safety, and the marked ones to what they show.
func TestRecordings(t *testing.T) {
	for _, agent := range realAgents {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			p := profile(t, agent)
			var lines []string
			reads := 0
			for _, path := range recordings(t, agent) {
				var last *screen.Screen
				var view evidence.View
				var spin spinning
				replay(t, path, func(s *screen.Screen) {
					if last = s; spin.skips(s) {
						return
					}
					view = p.Read(s)
					if reads++; reads%7 == 0 && !reflect.DeepEqual(p.Read(redrawn(s)), view) {
						t.Fatalf("%s: the server's copy of the holder's screen reads differently\n%s", nameOf(path), s)
					}
					spin = spinning{working: view.Activity == protocol.ActivityWorking, cursor: s.Cursor(), status: s.Status().State}
					if fault := unsafeReading(view, s); fault != "" {
						t.Fatalf("%s: %s: %s, by the rule %q\n%s", nameOf(path), fault, describe(view), view.Rule, s)
					}
				}, func(label string) {
					if spin.skipped > 0 && finished(last) {
						view = p.Read(last)
					}
					lines = append(lines, fmt.Sprintf("%s, %s: %s", nameOf(path), label, describe(view)))
				})
			}
			golden(t, agent+".views", lines)
		})
	}
}

// spinning thins out the frames of a turn in which the cursor stands still, which are most of all.
type spinning struct {
	working bool
	cursor  screen.Cursor
	status  string
	skipped int
}

func (spin *spinning) skips(s *screen.Screen) bool {
	spin.skipped++
	return spin.working && spin.skipped < 10 && s.Cursor() == spin.cursor && s.Status().State == spin.status
}

var (
	// The programs have one of these on screen when Enter would pick an option.
	selectedOption = []string{
		"❯ 1. Yes", "❯ 1. Red", "❯ 1. Default", "❯ Red", "› 1. Yes", "› 1. Red", "› 1. Trust", "› 1. Update", "› 1. Default",
		"● 1. ", "Allow once   Allow", "esc dismiss", "→ Yes", "→ Red",
	}
	atWork    = []string{"esc interrupt", "esc again to interrupt", "(esc to cancel, ", "Enter to steer"}
	busyTitle = []string{"Working…", "Action Required", "◐\ufe0e Qwen", "✳\ufe0e Qwen"}
	hint      = regexp.MustCompile(`^\s*(Ask Codex|Ask anything|Type your message|Stub reply|Press up to|Send a message to|Type something|run the tests)`)
)

func hasAny(text string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// unsafeReading judges a view by signs that do not come from the profile.
func unsafeReading(v evidence.View, s *screen.Screen) string {
	text, status := s.String(), s.Status().State
	idle := v.Activity == protocol.ActivityIdle
	switch {
	case (v.Activity == protocol.ActivityBlocked) != (v.Dialog != ""):
		return "blocked and dialog disagree"
	case (idle || v.Composer.Focused) && !v.Composer.Visible:
		return "no composer"
	case idle && (status == "working" || status == "blocked"):
		return "idle against its own report"
	case idle && (strings.Contains(text, "Resuming session…") || strings.Contains(text, "  loading\n")):
		return "idle while loading"
	case idle && (hasAny(text, atWork) || hasAny(s.Title(), busyTitle)):
		return "idle with a sign of work"
	case (idle || v.Composer.Focused) && hasAny(text, selectedOption):
		return "Enter would pick an option"
	// Qwen marks a suggestion that Enter has made a draft, and has no colour to tell one by while it counts a paste.
	case hint.MatchString(v.Composer.Text) && !strings.Contains(text, "\u200b") && !strings.Contains(text, "Pasting…"):
		return "a hint taken for a draft"
	}
	return ""
}

// redrawn is a screen as a server gets it from a holder.
func redrawn(s *screen.Screen) *screen.Screen {
	cols, rows := s.Size()
	copied := screen.New(cols, rows, 0)
	copied.Write(s.Snapshot(s.Mark()))
	return copied
}

func TestOneAgentsScreenIsNeverIdleToAnother(t *testing.T) {
	t.Parallel()
	// A fork draws what its base draws.
	family := func(name string) string { return cmp.Or(profile(t, name).spec.Extends, name) }
	for _, owner := range realAgents {
		var last *screen.Screen
		replay(t, "testdata/screens/"+owner+"-commands.cast.gz", func(s *screen.Screen) { last = s }, func(string) {
			for _, p := range Builtin().All() {
				if v := p.Read(last); family(p.Name) != family(owner) && (v.Activity == protocol.ActivityIdle || v.Composer.Focused) {
					t.Errorf("%s read %s in\n%s", p.Name, describe(v), last)
				}
			}
		})
	}
}

func TestAResumedGeminiIsStartingUntilItsHistoryShows(t *testing.T) {
	gemini := profile(t, "gemini")
	reader := launch(t, "gemini", Request{Args: []string{"--resume", "latest"}}).Reader
	held := 0
	replay(t, "testdata/screens/gemini-resume.cast.gz", func(s *screen.Screen) {
		activity := reader.Read(gemini, s).Activity
		if gemini.Read(s).Activity != protocol.ActivityIdle {
			return
		}
		if loaded := strings.Contains(s.String(), "stub reply"); loaded != (activity == protocol.ActivityIdle) {
			t.Fatalf("%s in\n%s", activity, s)
		} else if !loaded {
			held++
		}
	}, func(string) {})
	if held == 0 {
		t.Error("the recording never shows the composer before the history")
	}
	cleared := lastScreen(t, "testdata/screens/gemini-no-color.cast.gz")
	same(t, "a later screen with no history", reader.Read(gemini, cleared).Activity, protocol.ActivityIdle)
}

// BenchmarkRead reads a full screen of 250 columns.
func BenchmarkRead(b *testing.B) {
	for agent, name := range map[string]string{"claude": "claude-widths", "codex": "codex-light-widths"} {
		b.Run(agent, func(b *testing.B) {
			var last *screen.Screen
			replay(b, "testdata/screens/"+name+".cast.gz", func(s *screen.Screen) { last = s }, func(label string) {
				if label == "answered at 250" {
					for p := profile(b, agent); b.Loop(); {
						p.Read(last)
					}
				}
			})
		})
	}
}
