package agent

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"wilco/server/internal/core/evidence"
)

// typedPrompt is the last prompt that was typed into the agent. The transcript that takes it is the agent's.
type typedPrompt struct {
	text    string
	at      time.Time
	awaited bool
}

// readPrompts learns of the person's own prompts, which may be the first of a new conversation.
func (f *Follower) readPrompts() {
	spec := &f.profile.spec.Transcript
	if !spec.Prompts.Path.given() {
		return
	}
	paths, _ := filepath.Glob(f.scope.glob(spec.Prompts.Path))
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(f.since.Add(-clockSlack)) {
			continue
		}
		for _, item := range gjson.ParseBytes(readList(path)).ForEach {
			entry := newRecord([]byte(item.Raw))
			if at := spec.written(entry); at.After(f.typed.at) && at.After(f.since) && f.owns(entry) {
				f.typed = typedPrompt{text: withoutSpace(entry.get(spec.Prompts.Text)), at: at, awaited: true}
			}
		}
	}
}

// owns reports an entry of this process. One that Wilco did not start is known by the first message typed into it.
func (f *Follower) owns(entry record) bool {
	spec := f.profile.spec.Transcript.Prompts
	if id, ours := evidence.HeaderID(entry.get(spec.Text)); ours && f.launched == "" {
		f.mu.Lock()
		defer f.mu.Unlock()
		if slices.Contains(f.expected, id) {
			f.launched = entry.get(spec.Launch)
		}
	}
	return f.launched != "" && entry.get(spec.Launch) == f.launched
}

// claimAny reports, once, that a prompt is an expected message or the person's last.
func (f *Follower) claimAny(prompt evidence.Fact, at time.Time) bool {
	typed := f.typed.awaited && !at.Before(f.typed.at) && strings.HasPrefix(withoutSpace(prompt.Text), f.typed.text)
	if typed {
		f.typed.awaited = false
	}
	return f.claim(prompt.Text) || typed
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func readList(path string) []byte {
	file, _, err := openFile(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxBacklog))
	return text
}
