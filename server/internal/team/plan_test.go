package team

import (
	"errors"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/config"
)

func plan(t *testing.T, text string, change func(*World)) ([]Step, error) {
	t.Helper()
	members, err := parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	w := World{
		Window:   protocol.Window{Agents: []protocol.Agent{{Name: "demo"}, {Name: "absent"}, {Name: "shell", PersonOnly: true}}},
		Settings: config.Default(),
		Place: func(branch string) (string, error) {
			return "/" + branch, map[string]error{"..": errors.New("no branch")}[branch]
		},
		MadeFor:   func(folder string) string { return map[string]string{"/switched": "x"}[folder] },
		Installed: func(agent string) error { return map[string]error{"absent": errors.New("not installed")}[agent] },
	}
	change(&w)
	return File{Members: members}.Plan(w)
}

func TestWhatBecomesOfAMembersPane(t *testing.T) {
	const idle, exited = protocol.ActivityIdle, protocol.ActivityExited
	for name, test := range map[string]struct {
		member, agent, cwd string
		activity           protocol.Activity
		want               Action
		noted              bool
	}{
		"a stranger":                   {"", "demo", "/x", idle, Start, false},
		"running":                      {"A", "demo", "/x", idle, Leave, false},
		"ended":                        {"a", "demo", "/x", exited, Resume, false},
		"on another branch by now":     {"a", "demo", "/switched", exited, Resume, false},
		"running another agent":        {"a", "other", "/x", idle, Leave, true},
		"ended, with another agent":    {"a", "other", "/x", exited, Replace, true},
		"ended, with another worktree": {"a", "demo", "/y", exited, Replace, true},
	} {
		steps, err := plan(t, "[agents.a]\nagent = 'demo'\nworktree = 'x'", func(w *World) {
			w.Panes = []protocol.Pane{{ID: "p:1", Name: "renamed", Member: test.member, Agent: test.agent, Cwd: test.cwd, Activity: test.activity}}
		})
		if err != nil || steps[0].Action != test.want || (steps[0].Note != "") != test.noted {
			t.Errorf("%s: %+v, %v", name, steps[0], err)
		}
	}
}

func TestWhatIsCheckedBeforeAnythingStarts(t *testing.T) {
	_, err := plan(t, `[agents]
		a.agent = 'shell'
		b.agent = 'dmeo'
		c.agent = 'absent'
		d = {agent = 'demo', worktree = '..'}
		e = {agent = 'demo', prompt = 'Too long.'}
		f.agent = 'demo'
		g.agent = 'demo'`, func(w *World) {
		w.Panes = []protocol.Pane{{ID: "p:1", Name: "F"}}
		w.Settings.Limits.BodyBytes, w.Settings.Limits.Panes = 5, 7
	})
	expectMistakes(t, err, "2: shell runs any command", `3: There is no agent "dmeo". Did you mean demo?`, "4: not installed", "5: no branch",
		"6: the prompt is over the limit", "7: another pane is named F", "8: with g the window would be over its limit of 7")
}
