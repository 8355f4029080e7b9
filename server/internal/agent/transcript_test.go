package agent

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/server/internal/core/evidence"
)

var writers = []string{"claude", "codex", "gemini", "qwen", "copilot", "pi"}

// recorded is what the real program wrote, without its own prompts for the model.
func recorded(t testing.TB, agent string) string {
	packed, err := os.ReadFile("testdata/" + agent + ".jsonl.gz")
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	text, err := io.ReadAll(reader)
	must(t, err)
	return string(text)
}

func TestRecall(t *testing.T) {
	for agent, c := range map[string]struct{ variable, path string }{
		"claude":  {"CLAUDE_CONFIG_DIR", "projects/-p/" + known + ".jsonl"},
		"gemini":  {"GEMINI_CLI_HOME", ".gemini/tmp/p/chats/session-2026-01-02T03-04-" + known[:8] + ".jsonl"},
		"qwen":    {"QWEN_HOME", "projects/-p/chats/" + known + ".jsonl"},
		"copilot": {"COPILOT_HOME", "session-state/" + known + "/events.jsonl"},
		"pi":      {"PI_CODING_AGENT_DIR", "sessions/--p--/2026-01-02T03-04-05-006Z_" + known + ".jsonl"},
		"codex":   {"CODEX_HOME", "sessions/2026/01/02/rollout-2026-01-02T03-04-05-" + known + ".jsonl"},
	} {
		root := filepath.Join(t.TempDir(), "a [b] *")
		write(t, filepath.Join(root, c.path), recorded(t, agent))
		env := []string{c.variable + "=" + root}

		facts, err := profile(t, agent).Recall(known, Place{}, env, "/p", nil)
		must(t, err)
		var lines []string
		for _, f := range facts {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s (%s) %s %s", f.Kind, f.Detail, excerpt(f.Text), f.Outcome)))
		}
		golden(t, agent+".facts", lines)

		for _, other := range []string{"unwritten", "", "*"} {
			facts, err = profile(t, agent).Recall(other, Place{}, env, "/p", nil)
			must(t, err)
			same(t, "facts of "+other, len(facts), 0)
		}
	}
}

func TestRecordsThatProveNothing(t *testing.T) {
	const prompt = `"type": "user", "promptSource": "typed", "message": {"content": "hello"}`
	spec := &profile(t, "claude").spec.Transcript
	since := time.Date(2026, 1, 2, 3, 4, 5, 6_500_000, time.UTC)
	for line, want := range map[string]bool{
		`{` + prompt + `}`: true,
		`{` + prompt + `, "timestamp": "2026-01-02T03:04:05.006Z"}`: true,
		`{` + prompt + `, "timestamp": "2026-01-02T03:04:05.005Z"}`: false,
		`{` + prompt + `, "isSidechain": true}`:                     false,
		`{` + prompt + `, "cut`:                                     false,
		`{` + prompt + `, "deep": ` + strings.Repeat("[", 1<<20):    false,
	} {
		_, got := spec.fact(newRecord([]byte(line)), since)
		same(t, excerpt(line), got, want)
	}
}

func TestOnlyTheEndOfAHugeTranscriptIsRead(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, ".claude/projects/-p", known+".jsonl")
	write(t, path, claudeTook("too far back"))
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	// A terabyte with no line end, which takes no room on disk and could not be read in a test's time.
	_, err = file.WriteAt([]byte("\n"+claudeTook("recent")), 1<<40)
	must(t, errors.Join(err, file.Close()))

	facts, err := profile(t, "claude").Recall(known, Place{}, []string{"HOME=" + home}, "/p", nil)
	must(t, err)
	same(t, "facts", len(facts), 2)
	same(t, "the fact", facts[0].Text, "recent")
	same(t, "the last", facts[1].Kind, evidence.Complete)
}

func TestALongTranscriptIsRewrittenWithFewLinesRemembered(t *testing.T) {
	const lines = 3 * maxEmitted
	var e emitted
	read := func(pass, length int) (fresh int) {
		for i := range length {
			// Several lines share each time.
			if e.add(fmt.Append(nil, i), time.UnixMilli(int64(i/5)), pass) {
				fresh++
			}
		}
		return fresh
	}
	same(t, "new at first", read(0, lines), lines)
	same(t, "new once the end is cut off", read(1, lines-10), 0)
	same(t, "new once it is longer", read(2, lines+3), 3)
	same(t, "remembered", len(e.latest), maxEmitted)
}

func TestSlug(t *testing.T) {
	same(t, "slug", slug("/run/my pro.j_é'x😀"), "-run-my-pro-j---x--")
}

// FuzzTranscript requires the same facts from a file that grows in two steps as from the whole.
func FuzzTranscript(f *testing.F) {
	for _, agent := range writers {
		seeded := map[string]bool{}
		for line := range strings.Lines(recorded(f, agent)) {
			if fact, _ := profile(f, agent).spec.Transcript.fact(newRecord([]byte(line)), time.Time{}); !seeded[fact.Detail] {
				seeded[fact.Detail] = true
				f.Add(line+line, uint(len(line)*3/2))
			}
		}
	}
	path := filepath.Join(f.TempDir(), "transcript")
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		for _, agent := range writers {
			read := func(stages ...string) (facts []evidence.Fact) {
				s := source{path: path}
				for _, stage := range stages {
					write(t, path, stage)
					must(t, s.read(&profile(t, agent).spec.Transcript, time.Time{}, func(record) {}, func(f evidence.Fact, _ record) { facts = append(facts, f) }))
				}
				return facts
			}
			same(t, "facts", read(text[:cut%uint(len(text)+1)], text), read(text))
		}
	})
}
