package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestASkillOfCodexIsKnownByItsOwnNameWhereverItIs(t *testing.T) {
	w := open(t)
	w.MakeRepository()
	a := w.Prepare("codex", "a")
	own := filepath.Join(a.Home, ".codex")
	plugin := filepath.Join(own, "plugins/cache/market/tools/local")
	skills := []struct{ mention, name, folder string }{
		{"$renamed", `"renamed"`, own + "/skills/folder"},
		{"$nested", "nested", own + "/skills/one/two/three/four/nested"},
		{"$above", "above", w.Root + "/.agents/skills/above"},
		{"$between", "between", w.Root + "/api/.codex/skills/between"},
		{"$tools:lint", "lint", plugin + "/skills/lint"},
	}
	for _, skill := range skills {
		lab.WriteFile(t, filepath.Join(skill.folder, "SKILL.md"), "---\nname: "+skill.name+"\ndescription: A skill.\n---\nthe text of "+skill.mention+"\n")
	}
	lab.WriteFile(t, filepath.Join(plugin, ".codex-plugin/plugin.json"), `{"name": "tools"}`)
	a.Edit(".codex/config.toml", "plugins = false", "plugins = true")
	settings := filepath.Join(own, "config.toml")
	lab.WriteFile(t, settings, lab.ReadFile(t, settings)+"\n[plugins.\"tools@market\"]\nenabled = true\n")
	folder := filepath.Join(w.Root, "api/src")
	lab.WriteFile(t, filepath.Join(folder, "main.go"), "")
	a.LaunchIn(folder).Is(protocol.ActivityIdle)

	attached := func(mention string) bool {
		return slices.ContainsFunc(a.Model.Requests(), func(r stub.Request) bool { return strings.Contains(r.Text(), "the text of "+mention) })
	}
	for _, skill := range skills {
		line := "Why is " + skill.mention + " empty here?"
		out := w.Run("send", "a", line, "--wait", "ended")
		if attached(skill.mention) || !strings.Contains(out.Stderr, "would attach a file") {
			t.Errorf("%s: attached %v, after %q", skill.mention, attached(skill.mention), out.Stderr)
			continue
		}
		// The refusal was needed: the same line from the person does bring the skill in.
		a.Submits(line)
		lab.Eventually(t, "the model to get "+skill.mention, func() bool { return attached(skill.mention) })
		a.Is(protocol.ActivityIdle)
	}
	a.Finishes(a.Send("No skill is called $folder, or $HOME."))
}
