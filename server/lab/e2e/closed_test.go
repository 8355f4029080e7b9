package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestAClosedAgentComesBackThoughItsFolderHasGone(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t)
		folder := filepath.Join(w.Root, "feature")
		lab.Must(t, os.Mkdir(folder, 0o700))
		a := w.Prepare(profile, "a").LaunchIn(folder).Is(protocol.ActivityIdle)
		a.Finishes(a.Send("Remember this."))
		w.Output("close", "a")
		lab.Must(t, os.RemoveAll(folder))
		w.Kill()
		w.Start()

		person := w.With(a.Env...)
		person.Refused(protocol.CodeNoFolder, "restart", "a")
		if slices.Contains([]string{"gemini", "qwen", "opencode", "pi", "kilo"}, profile) {
			person.Refused(protocol.CodeNoFolder, "restart", "a", "--cwd", w.Root)
			lab.Must(t, os.Mkdir(folder, 0o700))
		} else {
			folder = w.Root
		}
		lab.Equal(t, "its folder", lab.Ask[protocol.Pane](person, "restart", "a", "--cwd", folder).Cwd, folder)
		m := a.Finishes(a.Send("And now?"))
		lab.Equal(t, "the model got the earlier conversation", a.RequestWith(lab.Header(m)).Resumes, true)
	})
}

func TestAnAgentThatDiesAsItStartsSaysWhy(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		mistake, words := "--no-such-flag", "such"
		if profile == "opencode" || profile == "kilo" { // They only print their help for that.
			mistake, words = "no-such-folder", "no-such-folder"
		}
		a := open(t).Prepare(profile, "a").Launch(mistake).Is(protocol.ActivityExited)
		pane := a.Pane()
		lab.Contains(t, "its error", strings.ToLower(pane.Error), words)
		lab.Equal(t, "it needs the person", pane.NeedsSince.IsZero(), false)
	})
}
