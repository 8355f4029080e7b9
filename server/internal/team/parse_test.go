package team

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

// expectMistakes takes the start of each, as "LINE: text".
func expectMistakes(t *testing.T, err error, want ...string) {
	t.Helper()
	mistakes, _ := errors.AsType[Mistakes](err)
	var got []string
	for _, m := range mistakes {
		got = append(got, fmt.Sprintf("%d: %s", m.Line, m.Message))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryWayToSaveATeamReadsTheSame(t *testing.T) {
	const plain = `[agents."ζ"]
agent = "claude"
args = ["--model", "a b"]
prompt = """
One.
Two."""
[agents.a]
agent = "codex"
worktree = "feature"
`
	want := []Member{
		{Name: "ζ", Line: 1, Agent: "claude", Args: []string{"--model", "a b"}, Prompt: "One.\nTwo."},
		{Name: "a", Line: 7, Agent: "codex", Args: []string{}, Worktree: "feature"},
	}
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	loose := strings.NewReplacer("[agents", "[ Agents", "agent =", "\tAGENT=", `"claude"`, `" Claude "`, `"feature"`, `'feature '`).Replace(plain)
	for _, text := range []string{plain, "\ufeff" + windows, wide, loose} {
		got, err := parse("", []byte(text))
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Member{})); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestEachMistakeNamesItsLine(t *testing.T) {
	const a = "[agents.a]\nagent = 'demo'\n"
	for text, want := range map[string][]string{
		"# Nothing.":                      {"0: it has no member"},
		a + "prompt = “hi”":               {"3: not valid TOML: U+201C"},
		a + "agent = 'demo'":              {"3: not valid TOML"},
		a + "\n" + a:                      {"4: not valid TOML"},
		a + "prompt = 'caf\xe9'":          {"3: not valid TOML"},
		a + "[agents.A]\nagent = 'demo'":  {`3: "A" is on line 1 already`},
		a + "Agent = 'demo'":              {`3: "Agent" is on line 2 already`},
		a + "promt = ''\nargs = '-x'":     {`3: there is no key "promt" here; the nearest is prompt`, "4: args must be a list"},
		a + "args = [\n'-n', 3]":          {"3: each of args must be text"},
		a + `args = ["\u0000"]`:           {"3: each of args has a NUL"},
		a + "worktree = true":             {"3: worktree must be text"},
		a + "worktree = ' '":              {"3: worktree is empty"},
		a + "env.PATH = '.'":              {"3: " + noVariables},
		a + "[profiles.x]\ntitle = 'x'":   {"3: " + noProfiles},
		"[agent.a]\nagent = 'demo'":       {`1: there is no key "agent"`},
		"\n[[agents]]\nagent = 'demo'":    {"2: agents must be a table"},
		"[agents]\nagent = 'demo'":        {`2: "agent" needs a heading`},
		"[agents.a]\nprompt = 'hi'":       {`1: "a" needs an agent`},
		"[agents.User]\nagent = 'demo'":   {`1: The name "User" is reserved`},
		"[agents]\n'a b' = {agent = 'x'}": {`2: "a b" cannot be a pane's name`},
	} {
		_, err := parse("", []byte(text))
		expectMistakes(t, err, want...)
	}
}

func TestOnlyASmallRegularFileIsRead(t *testing.T) {
	dir := t.TempDir()
	pipe, large, dangling := filepath.Join(dir, "pipe"), filepath.Join(dir, "large"), filepath.Join(dir, "dangling")
	if err := errors.Join(syscall.Mkfifo(pipe, 0o600), os.WriteFile(large, make([]byte, maxBytes+1), 0o600), os.Symlink("nowhere", dangling)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{pipe: "0: it is not a regular", large: "0: it is over the limit", dangling: "0: it cannot be read"} {
		_, err := Read(path)
		expectMistakes(t, err, want)
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	var schema struct {
		Properties struct {
			Agents struct {
				AdditionalProperties struct {
					Required   []string
					Properties map[string]struct{ Type string }
				}
			}
		}
	}
	text, err := os.ReadFile("../../../docs/wilco.schema.json")
	if err = errors.Join(err, json.Unmarshal(text, &schema)); err != nil {
		t.Fatal(err)
	}
	member := schema.Properties.Agents.AdditionalProperties
	if keys := slices.Sorted(maps.Keys(member.Properties)); !slices.Equal(keys, memberKeys) {
		t.Errorf("the schema has %v, and the parser %v", keys, memberKeys)
	}
	samples := map[string]string{"string": "'x'", "array": "['x']"}
	for _, without := range memberKeys {
		lines := []string{"[agents.a]"}
		for key, property := range member.Properties {
			if key != without {
				lines = append(lines, key+" = "+samples[property.Type])
			}
		}
		if _, err := parse("", []byte(strings.Join(lines, "\n"))); (err != nil) != slices.Contains(member.Required, without) {
			t.Errorf("%q: %v", lines, err)
		}
	}
}
