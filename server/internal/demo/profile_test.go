package demo

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"wilco/pty/screen"
	profiles "wilco/server/internal/agent"
)

func TestProfileReadsTheScreen(t *testing.T) {
	profile, _ := profiles.Builtin().Lookup("demo")
	const message = "[Wilco MSG] from: user id: m7k2q9\nHello. "
	for _, tt := range []struct {
		name  string
		o     options
		steps []string
		want  string
	}{
		{"loading", options{load: time.Second}, nil, "starting"},
		{"the placeholder", options{}, nil, "idle"},
		{"a draft", options{}, []string{"ab\ncd", keyHome}, `idle "ab\ncd"`},
		{"a long paste", options{}, []string{paste(strings.Repeat("a\n", 9))}, `idle "[Pasted 10 lines]" collapsed`},
		{"a tall draft", options{}, []string{"a" + strings.Repeat("\n", 30)}, `idle "` + strings.Repeat(`\n`, 19) + `" clipped`},
		{"a queue", options{}, []string{"a\rb\r", paste(message), "\r"}, "working 2 queued m7k2q9"},
		{"a finished turn", options{}, []string{paste(message), "\r", "4s"}, "idle ended m7k2q9"},
		{"an interrupt", options{}, []string{"a\r", keyEsc}, "idle interrupted"},
		{"the permission prompt", options{}, []string{"ask permission\r", "4s"}, "blocked permission prompt"},
		{"the plain layout", options{}, []string{"/plain\r"}, "unknown"},
	} {
		for _, cols := range []int{50, 200} {
			a, now := play(tt.o, tt.steps...)
			s := screen.New(cols, 24, 0)
			_, _ = s.Write([]byte(a.draw(cols, 24, now).over(frame{})))
			view := profile.Read(s)

			got := fmt.Sprint(view.Activity, " ", view.Outcome, view.Dialog)
			add := func(applies bool, words string) {
				if applies {
					got = strings.TrimSpace(got) + " " + words
				}
			}
			add(view.Composer.Text != "", fmt.Sprintf("%q", view.Composer.Text))
			add(view.Composer.OnlyCollapsed, "collapsed")
			add(view.Composer.Clipped, "clipped")
			add(view.Backlog.Depth > 0, fmt.Sprint(view.Backlog.Depth, " queued"))
			for _, mention := range view.Mentions {
				add(true, mention.ID)
			}
			if got = strings.TrimSpace(got); got != tt.want {
				t.Errorf("%s at %d columns: got %s, want %s\n%s", tt.name, cols, got, tt.want, s)
			}
		}
	}
}
