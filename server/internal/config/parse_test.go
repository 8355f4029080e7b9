package config

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const clean = "[holds]\ntyping = \"1m30s\" # 待つ, déjà\non_question = \"none\"\n\n[limits]\npanes = 8\n"

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	want := Default()
	want.Holds.Typing.Duration = 90 * time.Second
	want.Holds.OnQuestion = AnswerNone
	want.Limits.Panes = 8

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           utf16,
		"case and spaces":  "[Holds]\n  Typing=\" 1M 30s \"\nON_QUESTION = 'None'\n[ limits ]\npanes = 8",
		"dotted or inline": "holds = {typing = '90s', on_question = 'none'}\nlimits.panes = 8\n",
	} {
		if got, problems := Parse([]byte(text)); !reflect.DeepEqual(got, want) || problems != nil {
			t.Errorf("%s: got %+v, %v", name, got, problems)
		}
	}
}

func TestAProblemNamesItsLineAndCause(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"[holds]\r\n\r\ntyping = 4s\r\n", 3, "not valid TOML"},
		{"[holds]\ntyping = '1s'\ntyping = '2s'", 3, "not valid TOML"},
		{"[holds]\ntyping =\u00a0'4s'", 2, "U+00A0"},
		{"# é\nholds.typing = “4s”", 2, "U+201C"},
		{"\n# d\xe9j\xe0", 2, "UTF-8"},
		{"[holds]\ntyping = '1s'\nTyping = '2s'", 3, "holds.typing is set twice"},
		{"\uFEFF[holds]\ntypng = '1s'", 2, `"holds.typng"; the nearest is holds.typing`},
		{"\nstill_held = '1s'", 2, "the nearest is guards.still_held"},
		{"[guard]\n\nloop_hops = 3", 3, "the nearest is guards.loop_hops"},
		{"[[holds]]\ntyping = '1s'", 1, `no setting "holds"`},
		{"[holds]\ntyping = 4", 2, "holds.typing must be a duration"},
		{"[holds.typing]\nx = 4", 1, "holds.typing must be a duration"},
		{"\nholds = {gone = 'soon'}", 2, "holds.gone must be a duration"},
		{"[holds]\ntyping = '-1s'", 2, "cannot be negative"},
		{"[link]\nheartbeat = '0s'", 2, `at least "1ms"`},
		{"[holds]\non_question = 'yes'", 2, `"asker", "any" or "none"`},
		{"[limits]\npanes = 0", 2, "from 1 to"},
		{"[limits]\npanes = '8'", 2, "without quotes"},
		{"[limits]\ncols = 99999", 2, "from 20 to 10000"},
		{"[link]\n\nno_report = '10s'", 3, "link.heartbeat must be less than link.no_report"},
		{"[limits]\nbody_bytes = 9_000_000", 2, "less than limits.frame_bytes"},
	} {
		got, problems := Parse([]byte(c.text))
		if len(problems) != 1 || problems[0].Line != c.line || !strings.Contains(problems[0].Message, c.want) {
			t.Errorf("%q: got %+v, want %q on line %d", c.text, problems, c.want, c.line)
		}
		if !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: part of a bad file took effect", c.text)
		}
	}
}

func TestEveryProblemIsReportedInOrder(t *testing.T) {
	_, problems := Parse([]byte("[limits]\nrows = 1\npanes = 0\n[holds]\ngone = 1\n"))
	var lines []int
	for _, p := range problems {
		lines = append(lines, p.Line)
	}
	if !slices.Equal(lines, []int{2, 3, 5}) {
		t.Errorf("got %+v", problems)
	}
}

func TestFoldersNeedFullPaths(t *testing.T) {
	for text, good := range map[string]bool{`[" ~/a ", "/b", "~"]`: true, `["a"]`: false, `["~a"]`: false, `[""]`: false, `"/b"`: false} {
		if _, problems := Parse([]byte("link.local_only = " + text)); (problems == nil) != good {
			t.Errorf("%s: got %v", text, problems)
		}
	}
}

func TestEverySettingIsChecked(t *testing.T) {
	fields := new(Settings).fields()
	for key := range fields {
		if _, problems := Parse([]byte(key + " = [[]]")); len(problems) != 1 {
			t.Errorf("%s takes a list: %v", key, problems)
		}
	}
	for _, key := range slices.AppendSeq(slices.Clone(optionalWaits), maps.Keys(counts)) {
		if fields[key] == nil {
			t.Errorf("%s has a rule, and is no setting", key)
		}
	}
}

func TestTheManualGivesEverySettingWithItsDefault(t *testing.T) {
	page, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `(\\w+\\.\\w+)` \\| `(.+?)` \\|").FindAllSubmatch(page, -1)
	var file []byte
	for _, row := range rows {
		file = fmt.Appendf(file, "%s = %s\n", row[1], row[2])
	}
	if got, problems := Parse(file); !reflect.DeepEqual(got, Default()) || problems != nil {
		t.Errorf("the page says\n%+v %v\nand the defaults are\n%+v", got, problems, Default())
	}
	if want := len(new(Settings).fields()); len(rows) != want {
		t.Errorf("the page has %d settings of %d", len(rows), want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("a = {b = {c = [1, {d = 2}]}}\n[[x.y]]\n'' = 1\n\"holds.typing\" = '1s'"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, problems := Parse(data); len(problems) > 0 && !reflect.DeepEqual(got, Default()) {
			t.Errorf("part of a bad file took effect: %+v", got)
		}
	})
}

func TestReleasedSettingsAreStillAccepted(t *testing.T) {
	file, err := os.ReadFile("testdata/released.toml")
	if err != nil {
		t.Fatal(err)
	}
	for _, policy := range []string{`"asker"`, `"any"`, `"none"`} {
		if _, problems := Parse([]byte(strings.Replace(string(file), `"asker"`, policy, 1))); problems != nil {
			t.Errorf("got %+v", problems)
		}
	}
}
