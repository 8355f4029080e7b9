package agent

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/pty/cast"
	"wilco/pty/screen"
	"wilco/server/internal/classify"
)

var realAgents = []string{"claude", "codex"}

// recordings are of the real programs. Those in testdata have a marker at each screen of interest.
func recordings(t testing.TB, agent string) []string {
	var paths []string
	for _, dir := range []string{"../../../pty/screen/testdata/recordings", "testdata/screens"} {
		found, _ := filepath.Glob(filepath.Join(dir, agent+"-*.cast.gz"))
		if len(found) == 0 {
			t.Fatalf("no recordings of %s in %s", agent, dir)
		}
		paths = append(paths, found...)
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
			if _, _ = s.Write([]byte(event.Data)); s.AtBoundary() && !s.Modes().Synchronized {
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

func describe(v classify.View) string {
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
		add(m.Place == classify.InHistory, "%s submitted", m.ID)
		add(m.Place == classify.InBacklog, "%s behind %d", m.ID, m.Ahead)
		add(m.Place == classify.Answered, "%s answered", m.ID)
	}
	return strings.Join(words, ", ")
}

func excerpt(text string) string {
	if runes := []rune(text); len(runes) > 90 {
		return fmt.Sprintf("%q…%q", string(runes[:45]), string(runes[len(runes)-25:]))
	}
	return fmt.Sprintf("%q", text)
}

// TestRecordings holds every frame to the rules of safety, and the marked ones to what they show.
func TestRecordings(t *testing.T) {
	for _, agent := range realAgents {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			p := profile(t, agent)
			var lines []string
			for _, path := range recordings(t, agent) {
				var view classify.View
				replay(t, path, func(s *screen.Screen) {
					view = p.Read(s)
					if fault := unsafeReading(view, s); fault != "" {
						t.Fatalf("%s: %s: %s, by the rule %q\n%s", nameOf(path), fault, describe(view), view.Rule, s)
					}
				}, func(label string) {
					lines = append(lines, fmt.Sprintf("%s, %s: %s", nameOf(path), label, describe(view)))
				})
			}
			golden(t, agent+".views", lines)
		})
	}
}

var (
	// Both programs have this on screen when Enter would say yes.
	selectedOption = regexp.MustCompile(`[❯›] 1\. (Yes|Red|Trust|Update|Default)`)
	hint           = regexp.MustCompile(`^(Ask Codex|Press up to|Send a message to|Type something|run the tests)`)
)

// unsafeReading judges a view by signs that do not come from the profile.
func unsafeReading(v classify.View, s *screen.Screen) string {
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
	case (idle || v.Composer.Focused) && selectedOption.MatchString(text):
		return "Enter would pick an option"
	case hint.MatchString(v.Composer.Text):
		return "a hint taken for a draft"
	}
	return ""
}

func TestOneAgentsScreenIsNeverIdleToAnother(t *testing.T) {
	for owner, reader := range map[string]string{"claude": "codex", "codex": "claude"} {
		path := "testdata/screens/" + owner + "-commands.cast.gz"
		replay(t, path, func(s *screen.Screen) {
			for _, name := range []string{reader, "shell"} {
				if v := profile(t, name).Read(s); v.Activity == protocol.ActivityIdle || v.Composer.Focused {
					t.Fatalf("%s read %s in\n%s", name, describe(v), s)
				}
			}
		}, func(string) {})
	}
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
