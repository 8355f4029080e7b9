package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"wilco/server/internal/classify"
)

// transcriptSpec describes the file, one JSON record a line, in which an agent keeps a conversation.
type transcriptSpec struct {
	// Path is a glob for where a new transcript appears, and Elsewhere for where an old one may be.
	Path      template `toml:"path"`
	Elsewhere template `toml:"elsewhere"`

	// Pointer, Held, Index and Seek are ways to learn which conversation a process is in.
	Pointer pointerSpec `toml:"pointer"`
	Held    heldSpec    `toml:"held"`
	Index   indexSpec   `toml:"index"`
	Seek    seekSpec    `toml:"seek"`

	// Time is the path of a record's RFC 3339 time.
	Time   string     `toml:"time"`
	Ignore conditions `toml:"ignore"`
	// Wrapper matches what the agent puts around a prompt's text, in hooks too.
	Wrapper pattern   `toml:"wrapper"`
	Facts   factRules `toml:"fact"`
}

// pointerSpec is a JSON file in which a process names its conversation.
type pointerSpec struct {
	Path         template `toml:"path"`
	Conversation string   `toml:"conversation"`
}

// heldSpec is for a process that keeps its transcripts open. It reads a transcript's first record.
type heldSpec struct {
	Conversation string     `toml:"conversation"`
	Ignore       conditions `toml:"ignore"`
}

// indexSpec is a file to which every process appends its prompts, each with its conversation.
type indexSpec struct {
	Path         template `toml:"path"`
	Conversation string   `toml:"conversation"`
	Text         string   `toml:"text"`
}

// seekSpec is for an agent that says nowhere which transcript is its own: it is the one
// that takes a message typed into that agent. It reads a transcript's first record.
type seekSpec struct {
	Conversation string `toml:"conversation"`
}

func (t transcriptSpec) check() error {
	if t.Path.given() && !conversationReference.MatchString(t.Path.text) {
		return errors.New("needs ${conversation} in its path")
	}
	return nil
}

// about returns the scope for another conversation.
func (s scope) about(conversation string) scope {
	s.conversation = conversation
	return s
}

// realDir is dir as a process that runs in it sees it.
func realDir(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// first returns the first file that t matches, or "".
func (s scope) first(t template) string {
	if !t.given() {
		return ""
	}
	if found, _ := filepath.Glob(s.glob(t)); len(found) > 0 {
		return found[0]
	}
	return ""
}

// find returns the path of the transcript of the scope's conversation, or "".
func (t *transcriptSpec) find(in scope) string {
	if !isConversationID(in.conversation) {
		return ""
	}
	if path := in.first(t.Path); path != "" {
		return path
	}
	return in.first(t.Elsewhere)
}

// resumable takes a conversation on trust where the profile knows of no transcript.
func (p *Profile) resumable(in scope) bool {
	spec := &p.spec.Transcript
	path := spec.find(in)
	if path == "" || !p.spec.Launch.ResumeShows.given() {
		return path != "" || !spec.Path.given()
	}
	// A conversation with no prompt would never be seen to load.
	prompted := false
	_ = (&tail{fromTop: true}).read(path, func(line []byte) bool {
		fact, _ := spec.fact(newRecord(line), time.Time{})
		prompted = fact.Kind == classify.Taken
		return !prompted
	})
	return prompted
}

// Recall returns the facts of a conversation, or of the end of a huge one, and none if it has no transcript.
func (p *Profile) Recall(conversation string, env []string, dir string) ([]classify.Fact, error) {
	path := p.spec.Transcript.find(scope{conversation: conversation, env: env, dir: realDir(dir)})
	if path == "" {
		return nil, nil
	}
	var facts []classify.Fact
	err := new(tail).read(path, func(line []byte) bool {
		if fact, ok := p.spec.Transcript.fact(newRecord(line), time.Time{}); ok {
			facts = append(facts, fact)
		}
		return true
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the transcript: %w", err)
	}
	return facts, nil
}
