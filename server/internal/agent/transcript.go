package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/paths"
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
	// Prompts tells Seek of the person's own.
	Prompts promptsSpec `toml:"prompts"`

	// Time is the path of a record's RFC 3339 time.
	Time   string     `toml:"time"`
	Ignore conditions `toml:"ignore"`
	// Folder is the path of the folder that the agent was in when it wrote a record.
	Folder string `toml:"folder"`
	// Wrapper matches what the agent puts around a prompt's text, in hooks too.
	Wrapper pattern    `toml:"wrapper"`
	Facts   factRules  `toml:"fact"`
	Calls   []callRule `toml:"call"`
}

// pointerSpec is a file in which a process names its conversation: as JSON, or in the last line of a log to match Line.
type pointerSpec struct {
	Path         template `toml:"path"`
	Conversation string   `toml:"conversation"`
	Folder       string   `toml:"folder"`
	Line         pattern  `toml:"line"`
}

// find returns the newest pointer of the first of the agent's processes that has any, or "".
func (p pointerSpec) find(in scope) string {
	for _, glob := range p.globs(in) {
		if found, _ := filepath.Glob(glob); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	return ""
}

func (p pointerSpec) globs(in scope) (globs []string) {
	if !p.Path.given() {
		return nil
	}
	for _, in.pid = range append([]int{in.pid}, in.children...) {
		globs = append(globs, in.glob(p.Path))
	}
	return globs
}

func (p pointerSpec) read(in scope) record {
	text, _ := readSmall(p.find(in))
	return newRecord(text)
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

// promptsSpec is a JSON list of the prompts typed into every process, each under the id that its process began with.
type promptsSpec struct {
	Path   template `toml:"path"`
	Launch string   `toml:"launch"`
	Text   string   `toml:"text"`
}

// seekSpec is for an agent that says nowhere which transcript is its own: it is the one
// that takes a message typed into that agent. It reads a transcript's first record.
type seekSpec struct {
	Conversation string `toml:"conversation"`
}

func (t transcriptSpec) check() error {
	if t.Path.given() && !conversationReference().MatchString(t.Path.text) {
		return errors.New("needs ${conversation} in its path")
	}
	if t.Pointer.Line.given() && t.Pointer.Line.re.NumSubexp() == 0 {
		return errors.New("needs a group for the conversation in its pointer's line")
	}
	return nil
}

// anyConversation returns the scope in which a glob matches the files of all conversations.
func (s scope) anyConversation() scope {
	s.conversation = ""
	return s
}

// realDir is dir as a process that runs in it sees it.
func realDir(dir string) string {
	if resolved, err := paths.Real(dir); err == nil {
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

// takes reads on in a transcript, until it finds a prompt that was taken into a turn and is wanted.
func (t *transcriptSpec) takes(path string, from *tail, since time.Time, wanted func(prompt evidence.Fact, at time.Time) bool) (found bool) {
	_ = from.read(path, func(line []byte) bool {
		r := newRecord(line)
		fact, _ := t.fact(r, since)
		found = fact.Kind == evidence.Taken && wanted(fact, t.written(r))
		return !found
	})
	return found
}

// writtenSince lists the transcripts of all conversations that have changed since a time.
func (t *transcriptSpec) writtenSince(in scope, since time.Time) []string {
	all, _ := filepath.Glob(in.anyConversation().glob(t.Path))
	return slices.DeleteFunc(all, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.ModTime().Before(since.Add(-clockSlack))
	})
}

// Recall returns the facts of a conversation whose agent has ended, or of the end of a huge one, and none
// if it has no transcript. Other transcripts are searched for the messages with these ids.
func (p *Profile) Recall(conversation string, place Place, env []string, dir string, ids []string) ([]evidence.Fact, error) {
	spec, in := &p.spec.Transcript, place.scope(conversation, env, dir)
	path := place.transcript(p, in)
	if path == "" {
		return nil, nil
	}
	var facts []evidence.Fact
	err := new(tail).read(path, func(line []byte) bool {
		if fact, ok := spec.fact(newRecord(line), time.Time{}); ok {
			facts = append(facts, fact)
		}
		return true
	})
	if err != nil {
		return nil, fmt.Errorf("read the transcript: %w", err)
	}
	if place.Job != "" {
		return facts, nil
	}
	// The agent may have moved on to another conversation just before the end.
	_, last := endOf(path)
	facts = append(facts, spec.takenElsewhere(in, path, last, ids)...)
	return append(facts, complete), nil
}

// takenElsewhere finds those of the messages that are in a transcript, other than that at path, which has changed since a time.
func (t *transcriptSpec) takenElsewhere(in scope, path string, since time.Time, ids []string) (found []evidence.Fact) {
	if len(ids) == 0 {
		return nil
	}
	for _, other := range t.writtenSince(in, since) {
		if other == path {
			continue
		}
		t.takes(other, new(tail), time.Time{}, func(prompt evidence.Fact, _ time.Time) bool {
			for _, id := range ids {
				if evidence.HasID(prompt.Text, id) {
					found = append(found, missed(id))
				}
			}
			return false
		})
	}
	return found
}

var complete = evidence.Fact{Kind: evidence.Complete, Source: protocol.SourceWilco}

func missed(id string) evidence.Fact {
	return evidence.Fact{Kind: evidence.Missed, Source: protocol.SourceWilco, Text: id}
}
