package agent

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"wilco/protocol"
)

func loaded(t *testing.T, name, source string) (*Set, *Profile) {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, name+".toml"), source)
	set, problems := Load(dir)
	same(t, "problems", len(problems), 0)
	p, ok := set.Lookup(name)
	if !ok {
		t.Fatalf("%s was not loaded", name)
	}
	return set, p
}

func ruleNames(p *Profile) (names []string) {
	for _, rule := range p.spec.States {
		names = append(names, rule.Name)
	}
	return names
}

func TestAFileOverridesOnlyWhatItNames(t *testing.T) {
	const source = `
[traits]
enter_pause = "1s"
[[launch.add]]
args = ["--verbose"]
[[state]]
name = "reports that it is working"
status = "working"
activity = "unknown"
[[state]]
name = "mine"
screen = "Pick one"
activity = "blocked"
dialog = "picker"
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	must(t, err)
	base := profile(t, "claude")
	for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"), utf16} {
		set, p := loaded(t, "Claude", saved)
		same(t, "profiles", len(set.All()), len(Builtin().All()))
		want := base.Traits()
		want.EnterPause = time.Second
		same(t, "traits", p.Traits(), want)
		same(t, "rules", ruleNames(p), append([]string{"mine"}, ruleNames(base)...))
		same(t, "the replaced rule", p.Read(draw("state=working:app=claude-code", "‸")).Activity, protocol.ActivityUnknown)
		l, err := p.Launch(Request{Wilco: "wilco", Files: t.TempDir(), Private: filepath.Join(t.TempDir(), "wilco")})
		must(t, err)
		same(t, "command", outline(l), "claude --session-id NEW --mcp-config=OURS --allowedTools=OURS --plugin-dir=OURS --verbose --settings OURS")
	}
	same(t, "the built-in rule", base.Read(draw("state=working:app=claude-code", "‸")).Activity, protocol.ActivityWorking)
}

func TestAnExtensionLeavesRecognitionToItsBase(t *testing.T) {
	set, p := loaded(t, "architect", "extends = 'claude'\ntitle = 'Architect'")
	same(t, "rules", ruleNames(p), ruleNames(profile(t, "claude")))
	running, _ := set.Recognise([]string{"claude"})
	same(t, "recognised", running.Name, "claude")
}

func TestAForkHasItsOwnWordsAndAPersonCanChangeIt(t *testing.T) {
	_, p := loaded(t, "kilo", "[traits]\nenter_pause = '1s'")
	same(t, "the title and the pause", []any{p.Title, p.Traits().EnterPause}, []any{"Kilo", time.Second})
	l, err := p.Launch(Request{Wilco: "wilco", Files: t.TempDir(), Private: filepath.Join(t.TempDir(), "wilco")})
	must(t, err)
	started := strings.Join(append(l.Argv, l.Env...), " ")
	same(t, "it has the fork's variable", strings.Contains(started, "KILO_CONFIG_CONTENT="), true)
	same(t, "it has the base's", strings.Contains(started, "OPENCODE"), false)

	var options []string
	for _, option := range p.Waiting(Hook{Payload: []byte(`{"permission": "bash", "args": {"command": "ls"}, "always": ["ls *"]}`)}).Parts[0].Options {
		options = append(options, option.Label)
	}
	same(t, "the options", options, []string{"Allow", "Deny", "From now on, in every project, allow ls *"})
}

func TestABadFileKeepsItsLastGoodProfile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"broken.toml", "removed.toml"} {
		write(t, filepath.Join(dir, name), minimal)
	}
	before, problems := Load(dir)
	same(t, "problems", len(problems), 0)

	must(t, os.Remove(filepath.Join(dir, "removed.toml")))
	for name, source := range map[string]string{
		"broken.toml": minimal + "oops", "codex.toml": "\ntitel = 'a'", "my agent.toml": minimal,
		"助手.TOML": minimal, ".#lock.toml": "oops", "notes.txt": "oops",
	} {
		write(t, filepath.Join(dir, name), source)
	}
	after, problems := before.Reload(dir)
	var places []string
	for _, problem := range problems {
		places = append(places, fmt.Sprintf("%s:%d", strings.TrimPrefix(problem.File, dir+"/"), problem.Line))
	}
	same(t, "problems", places, []string{"broken.toml:3", "codex.toml:2", "my agent.toml:1"})
	for name, want := range map[string]bool{"broken": true, "codex": true, "助手": true, "removed": false, "my agent": false} {
		_, got := after.Lookup(name)
		same(t, name, got, want)
	}
}

func TestSetupIsUndoneWithoutATrace(t *testing.T) {
	home := t.TempDir()
	env := []string{"HOME=" + home}
	write(t, filepath.Join(home, ".gemini/policies/mine.toml"), "")
	tree := func() (paths []string) {
		must(t, fs.WalkDir(os.DirFS(home), ".", func(path string, _ fs.DirEntry, err error) error {
			paths = append(paths, path)
			return err
		}))
		return paths
	}
	gemini, before := profile(t, "gemini"), tree()
	hooked := func() bool { return slices.Contains(gemini.Sources(env), protocol.SourceHook) }
	setup, _ := gemini.Setup(env)

	same(t, "done and hooked, before", []bool{setup.Done(), hooked()}, []bool{false, false})
	must(t, setup.Apply())
	same(t, "done and hooked", []bool{setup.Done(), hooked()}, []bool{true, true})
	write(t, setup.Paths()[0], "of an older release")
	same(t, "done, with a stale file", setup.Done(), false)
	must(t, setup.Undo())
	must(t, setup.Undo())
	same(t, "the home", tree(), before)
}

func manual(t *testing.T, page string) string {
	text, err := os.ReadFile("../../../docs/" + page)
	must(t, err)
	return string(text)
}

// examples returns the manual's profiles, each of which begins with its file's name.
func examples(t *testing.T) map[string]*Profile {
	profiles := map[string]*Profile{}
	for _, block := range regexp.MustCompile("(?s)```toml\n# (\\S+)\\.toml\n(.*?)```").FindAllStringSubmatch(manual(t, "profiles.md"), -1) {
		_, profiles[block[1]] = loaded(t, block[1], block[2])
	}
	same(t, "examples", len(profiles), strings.Count(manual(t, "profiles.md"), "```toml"))
	return profiles
}

func TestTheManualsExampleReadsTheRealProgram(t *testing.T) {
	p := examples(t)["mini"]
	for name, want := range map[string]string{
		"copilot-trust-dialog":           "blocked, on menu",
		"copilot-queued-5":               `working, composer ""`,
		"copilot-interrupted-with-queue": `idle, composer "", queue 0`,
		"claude-idle":                    "unknown",
	} {
		same(t, name, describe(p.Read(lastScreen(t, sharedRecordings+name+".cast.gz"))), want)
	}
}

func TestTheManualHasEveryKeyAndTestedVersion(t *testing.T) {
	page := manual(t, "profiles.md")
	var check func(reflect.Type)
	check = func(table reflect.Type) {
		if table.Kind() == reflect.Slice {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			return
		}
		for field := range table.Fields() {
			if key := field.Tag.Get("toml"); key != "" {
				if !regexp.MustCompile("[`[.]" + key + "[`\\].]").MatchString(page) {
					t.Errorf("profiles.md leaves out %s of %s", key, table.Name())
				}
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[spec]())
	for _, agent := range realAgents {
		if version := profile(t, agent).Tested; version == "" || !strings.Contains(manual(t, "agents.md"), version) {
			t.Errorf("agents.md leaves out the tested version of %s", agent)
		}
	}
}
