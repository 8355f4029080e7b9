package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap/zaptest"

	"wilco/server/internal/core/evidence"
	"wilco/server/internal/watch"
)

// rig is an empty home, reached through a link, with one Watcher.
type rig struct {
	*testing.T
	home    string
	watcher *Watcher
	since   time.Time
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "home [1]")
	must(t, os.Symlink(t.TempDir(), home))
	files := watch.New()
	t.Cleanup(files.Close)
	watcher := NewWatcher(files, zaptest.NewLogger(t))
	t.Cleanup(watcher.Close)
	return &rig{t, home, watcher, time.Now()}
}

type followed struct {
	*Follower
	t     *testing.T
	facts chan string
}

func (r *rig) follow(agent string, pid int, conversation string) followed {
	facts := make(chan string, 1000)
	subject := Subject{PID: pid, Env: []string{"HOME=" + r.home}, Dir: "/my project", Conversation: conversation, Since: r.since}
	f := r.watcher.Follow(profile(r, agent), subject, func(f evidence.Fact) { facts <- string(f.Kind) + " " + f.Text })
	return followed{f, r.T, facts}
}

// next requires that these facts come next, and no other in between.
func (f followed) next(facts ...string) {
	f.t.Helper()
	for _, want := range facts {
		select {
		case got := <-f.facts:
			if got != want {
				f.t.Fatalf("got %s, want %q", excerpt(got), want)
			}
		case <-time.After(30 * time.Second):
			f.t.Fatalf("no %q", want)
		}
	}
}

func (r *rig) add(path string, pieces ...string) {
	must(r, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	must(r, err)
	defer file.Close()
	for _, piece := range pieces {
		_, err := file.WriteString(piece)
		must(r, err)
	}
}

func (r *rig) transcript(id string) string {
	return filepath.Join(r.home, ".claude/projects/-my-project", id+".jsonl")
}

func (r *rig) rollout(day, id string) string {
	return filepath.Join(r.home, ".codex/sessions", day, "rollout-T-"+id+".jsonl")
}

func claudeTook(text string) string { return claudeTookAt(text, time.Now()) }

func claudeTookAt(text string, at time.Time) string {
	return fmt.Sprintf(`{"type":"user","promptSource":"typed","timestamp":%q,"message":{"content":%q}}`+"\n", at.Format(time.RFC3339Nano), text)
}

func codexTook(text string) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"text":%q}]}}}`+"\n", text)
}

func codexMeta(id, source string) string {
	return fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"source":%s}}`+"\n", id, source)
}

// holding starts a launcher whose child has the files open. They are still empty.
func (r *rig) holding(paths ...string) (pid int) {
	script := []string{"(exec"}
	for i, path := range paths {
		r.add(path)
		script = append(script, fmt.Sprintf("%d>>%s", 3+i, shellWord(path)))
	}
	cmd := exec.Command("sh", "-c", strings.Join(script, " ")+"; echo; exec cat); true")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	must(r, err)
	stdout, err := cmd.StdoutPipe()
	must(r, err)
	must(r, cmd.Start())
	r.Cleanup(func() { stdin.Close(); _ = cmd.Wait() })
	_, err = stdout.Read(make([]byte, 1))
	must(r, err)
	return cmd.Process.Pid
}

func TestFoldersAndFilesThatAppearLater(t *testing.T) {
	r := newRig(t)
	a, b := r.follow("claude", 0, "a"), r.follow("claude", 0, "b")
	a.next("conversation a")
	b.next("conversation b")
	r.add(r.transcript("a"), claudeTook("one"))
	r.add(r.transcript("b"), claudeTook("two"))
	a.next("taken one")
	b.next("taken two")

	a.Close()
	must(t, os.RemoveAll(filepath.Join(r.home, ".claude")))
	r.add(r.transcript("b"), claudeTook("three"))
	b.next("missed ", "taken three")
}

func TestHalfWrittenAndHugeLines(t *testing.T) {
	r := newRig(t)
	f, path := r.follow("claude", 0, "a"), r.transcript("a")
	two := claudeTook("two")
	r.add(path, claudeTook("one")+two[:30])
	f.next("conversation a", "taken one")
	r.add(path, two[30:])
	f.next("taken two")

	// The end of a line that is skipped must not pass for a line of its own.
	r.add(path, strings.Repeat(" ", maxLine+1), claudeTook("skipped"), "not JSON\n\n", claudeTook("three"))
	f.next("taken three")
	long := strings.Repeat("é", 100_000)
	r.add(path, claudeTook(long))
	f.next("taken " + long)
}

func TestARewrittenTranscriptRepeatsNothing(t *testing.T) {
	r := newRig(t)
	f, path := r.follow("claude", 0, "a"), r.transcript("a")
	one := claudeTook("one")
	r.add(path, one, one, claudeTook("two"))
	f.next("conversation a", "taken one", "taken one", "taken two")

	write(t, path, one+one+claudeTook("truncated, and longer than before"))
	f.next("missed ", "taken truncated, and longer than before")

	write(t, path+".new", one+claudeTook("replaced"))
	must(t, os.Rename(path+".new", path))
	f.next("missed ", "taken replaced")

	must(t, os.Rename(path, path+".old"))
	r.add(path, claudeTook("rotated"))
	f.next("missed ", "taken rotated")
}

func TestRecordsThatAreWrittenAfterTheAgentHasMovedOn(t *testing.T) {
	r := newRig(t)
	f, late := r.follow("claude", 0, "a"), claudeTook("written late")
	r.add(r.transcript("a"), claudeTook("one"))
	f.next("conversation a", "taken one")
	enter := func(id string) {
		f.Hook(Hook{Payload: fmt.Appendf(nil, `{"hook_event_name": "SessionStart", "session_id": %q}`, id)})
		f.next("conversation " + id)
	}

	enter("b")
	r.add(r.transcript("a"), late, claudeTookAt("by another process", time.Now().Add(time.Second)))
	f.next("taken written late")
	r.add(r.transcript("b"), claudeTook("two"))
	f.next("taken two")
	enter("a")
	f.next("taken by another process")
}

func TestAResumedConversationStartsAtSince(t *testing.T) {
	r := newRig(t)
	long := time.Now().Add(-time.Hour)
	fresh, stale := r.transcript("a"), filepath.Join(r.home, ".claude/projects/-elsewhere/b.jsonl")
	r.add(fresh, claudeTookAt("old", long), claudeTook("early"))
	r.add(stale, claudeTookAt("old", long))
	must(t, os.Chtimes(stale, long, long))

	r.follow("claude", 0, "a").next("conversation a", "taken early")
	b := r.follow("claude", 0, "b")
	b.next("conversation b")
	r.add(stale, claudeTook("new"))
	b.next("taken new")
}

func TestHooksSwitchTheConversation(t *testing.T) {
	r := newRig(t)
	f := r.follow("claude", 0, "a")
	hook := func(id, path, rest string) {
		f.Hook(Hook{Payload: fmt.Appendf(nil, `{"session_id":%q,"transcript_path":%q,%s}`, id, path, rest)})
	}
	const start = `"hook_event_name":"SessionStart"`
	r.add(r.transcript("a"), claudeTook("one"))
	f.next("conversation a", "taken one")

	f.Hook(Hook{Payload: []byte("not JSON")})
	hook("../b", "", start)
	unusual := filepath.Join(r.home, "unusual/place.jsonl")
	hook("b", unusual, start)
	hook("b", unusual, `"hook_event_name":"UserPromptSubmit","prompt":"\n\n<pasted_content id=\"1\">\ntwo\n</pasted_content id=\"1\">\n"`)
	f.next("conversation b", "submitted two")
	r.add(unusual, claudeTook("two"))
	f.next("taken two")

	hook("a", r.transcript("a"), start)
	f.next("conversation a")
	r.add(r.transcript("a"), claudeTook("three"))
	f.next("taken three")
}

func TestThePointerLeadsToAnAgentWithoutHooks(t *testing.T) {
	r := newRig(t)
	pointer := func(pid int) string { return filepath.Join(r.home, fmt.Sprintf(".claude/sessions/%d.json", pid)) }
	write(t, pointer(7), `{"sessionId":"of-a-dead-process"}`)
	must(t, os.Chtimes(pointer(7), time.Time{}, time.Now().Add(-time.Hour)))
	write(t, pointer(8), `{"sessionId":"of-another-process"}`)

	f := r.follow("claude", 7, "")
	f.Hook(Hook{Payload: []byte(`{"hook_event_name":"UserPromptSubmit","prompt":"after the first look"}`)})
	f.next("submitted after the first look")
	for _, id := range []string{"a", "b"} {
		write(t, pointer(7), `{"sessionId":"`+id+`"}`)
		r.add(r.transcript(id), claudeTook("in "+id))
		f.next("conversation "+id, "taken in "+id)
	}
}

func TestTwoAgentsInOneFolderFindTheFilesTheyHold(t *testing.T) {
	r := newRig(t)
	a, next, helper, b := r.rollout("2026/01/31", "a"), r.rollout("2026/02/01", "next"), r.rollout("2026/01/31", "helper"), r.rollout("2026/01/31", "b")
	first, second := r.follow("codex", r.holding(a, next, helper), ""), r.follow("codex", r.holding(b), "")

	r.add(b, codexMeta("b", `"cli"`), codexTook("for b"))
	second.next("conversation b", "taken for b")
	r.add(a, codexMeta("a", `"cli"`), codexTook("for a"))
	first.next("conversation a", "taken for a")

	earlier := time.Now().Add(-time.Second)
	must(t, os.Chtimes(a, earlier, earlier))
	r.add(helper, codexMeta("helper", `{"subagent":"review"}`), codexTook("for a subagent"))
	r.add(next, codexMeta("next", `"cli"`), codexTook("in a new conversation"))
	first.next("conversation next", "taken in a new conversation")
	r.add(b, codexTook("for b again"))
	second.next("taken for b again")
}

func TestAnExpectedMessageLeadsToAFileThatAnotherProcessWrites(t *testing.T) {
	r := newRig(t)
	index := filepath.Join(r.home, ".codex/history.jsonl")
	r.add(r.rollout("2020/01/01", "resumed"), codexMeta("resumed", `"cli"`))
	long := time.Now().Add(-100 * time.Hour)
	must(t, os.Chtimes(filepath.Join(r.home, ".codex/sessions/2020"), long, long))
	r.add(r.rollout("2026/01/01", "unrelated"), codexMeta("unrelated", `"cli"`))

	cases := []struct {
		followed
		id, day, conversation string
	}{
		{r.follow("codex", 0, ""), "m111111", "2026/01/02", "new"},
		{r.follow("codex", 0, ""), "m222222", "2020/01/01", "resumed"},
	}
	for _, c := range cases {
		text := "[Wilco MSG] from: a id: " + c.id
		c.Expect(c.id)
		r.add(index, fmt.Sprintf(`{"session_id":%q,"text":%q}`+"\n", c.conversation, text))
		c.next("conversation " + c.conversation)
		r.add(r.rollout(c.day, c.conversation), codexTook(text))
		c.next("taken " + text)
	}
}

func TestAnExpectedMessageLeadsToTheTranscriptThatTookIt(t *testing.T) {
	r := newRig(t)
	took := func(id, text string) {
		path := filepath.Join(r.home, ".copilot/session-state", id, "events.jsonl")
		r.add(path, fmt.Sprintf(`{"type":"user.message","data":{"sessionId":%q,"content":%q}}`+"\n", id, text))
	}
	const first, second = "[Wilco MSG] from: a id: m111111", "[Wilco MSG] from: a id: m222222"
	f := r.follow("copilot", 0, "launched")
	f.Expect("m111111")
	took("launched", first)
	f.next("conversation launched", "taken "+first)

	f.Expect("m222222")
	took("another-pane", first)
	took("another-pane", "quoting "+second)
	took("cleared", second)
	f.next("conversation cleared", "taken "+second)
}

func TestAPanicCostsOneRecord(t *testing.T) {
	r := newRig(t)
	facts := make(chan string, 10)
	subject := Subject{Env: []string{"HOME=" + r.home}, Dir: "/my project", Conversation: "a", Since: r.since}
	f := followed{r.watcher.Follow(profile(t, "claude"), subject, func(f evidence.Fact) {
		if facts <- f.Text; f.Text == "fatal" {
			panic("in a test")
		}
	}), t, facts}
	r.add(r.transcript("a"), claudeTook("fatal"))
	f.next("a", "fatal")
	r.add(r.transcript("a"), claudeTook("later"))
	f.next("later")
}

func TestCloseReadsTheLastWordsAndReleasesTheFolders(t *testing.T) {
	r := newRig(t)
	r.add(r.transcript("a"), claudeTook("first"))
	f := r.follow("claude", 0, "a")
	f.next("conversation a", "taken first")
	r.add(r.transcript("a"), claudeTook("last"))
	f.Close()
	f.next("taken last")
	r.watcher.following.Wait()
	same(t, "watched folders", r.watcher.files.Watched(), 0)
}
