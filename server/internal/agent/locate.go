package agent

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

// locator is what a Follower remembers in order to tell which conversation its agent is in.
type locator struct {
	began time.Time
	// pointed is what the pointer said last. Only a change counts, since a hook may be ahead of it.
	pointed string
	// strangers are the transcripts that were written to while the agent did not hold them.
	strangers map[string]bool
	// held is the transcript that the agent was last seen to write to.
	held     string
	index    tail
	expected []string
}

const (
	maxExpected = 256
	maxPointer  = 1 << 20
	// pointerSlack allows for an agent that was noticed only some time after it started.
	pointerSlack = time.Minute
	// recent is how long before the start a folder may have been made for this agent's transcript.
	recent = 24 * time.Hour
)

func newLocator(spec *transcriptSpec, in scope) locator {
	l := locator{began: time.Now(), strangers: map[string]bool{}}
	l.index.skipIfOlder(in.first(spec.Index.Path), l.began.Add(recent))
	return l
}

func (l *locator) expect(ids []string) {
	l.expected = append(l.expected, ids...)
	l.expected = l.expected[max(0, len(l.expected)-maxExpected):]
}

// identify moves the Follower to the conversation that its agent is in now.
func (f *Follower) identify() {
	f.readPointer()
	f.readHeld()
	f.readIndex()
}

func (f *Follower) readPointer() {
	spec := f.profile.spec.Transcript.Pointer
	file, err := openFile(f.scope.first(spec.Path))
	if err != nil {
		return
	}
	defer file.Close()
	// An old pointer was left by another process with the same pid.
	if info, err := file.Stat(); err != nil || info.ModTime().Before(f.since.Add(-pointerSlack)) {
		return
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxPointer))
	if id := newRecord(text).get(spec.Conversation); id != "" && id != f.pointed {
		f.pointed = id
		f.enter(id, protocol.SourceTranscript, "the agent's note of its process")
	}
}

// readHeld picks, of the transcripts that the agent has open, the one it wrote to last.
func (f *Follower) readHeld() {
	spec := &f.profile.spec.Transcript
	if spec.Held.Conversation == "" {
		return
	}
	var newest struct {
		id, path string
		written  time.Time
	}
	for _, path := range f.heldTranscripts() {
		delete(f.strangers, path)
		info, err := os.Stat(path)
		if err != nil || !info.ModTime().After(newest.written) {
			continue
		}
		_ = new(tail).read(path, func(line []byte) bool {
			if first := newRecord(line); !spec.Held.Ignore.any(first) {
				newest.id, newest.path, newest.written = first.get(spec.Held.Conversation), path, info.ModTime()
			}
			return false
		})
	}
	if newest.path != f.held {
		f.held = newest.path
		f.enter(newest.id, protocol.SourceTranscript, "the file that the agent has open")
	}
}

// heldTranscripts spells paths as the profile does, while the system gives them with links resolved.
func (f *Follower) heldTranscripts() []string {
	glob := f.scope.about("").glob(f.profile.spec.Transcript.Path)
	root, _ := fixedPart(glob)
	resolved := realDir(root)
	var held []string
	for _, path := range openFiles(f.scope.pid) {
		if rest, ok := strings.CutPrefix(path, resolved+"/"); ok {
			path = filepath.Join(root, rest)
			if ok, _ := filepath.Match(glob, path); ok {
				held = append(held, path)
			}
		}
	}
	return held
}

// readIndex finds the conversation of an agent whose transcripts are written by another process.
func (f *Follower) readIndex() {
	spec := f.profile.spec.Transcript.Index
	_ = f.index.read(f.scope.first(spec.Path), func(line []byte) bool {
		entry := newRecord(line)
		if id, ok := classify.HeaderID(entry.get(spec.Text)); ok {
			// The Expect for this line may still be in the inbox.
			f.mu.Lock()
			ours := slices.Contains(f.expected, id) || slices.Contains(f.inbox.expected, id)
			f.mu.Unlock()
			if ours {
				f.enter(entry.get(spec.Conversation), protocol.SourceTranscript, "the agent's index of prompts")
			}
		}
		return true
	})
}

// globs returns the patterns of the files that could tell the Follower something new.
func (f *Follower) globs() []string {
	spec := &f.profile.spec.Transcript
	var globs []string
	for _, t := range []template{spec.Pointer.Path, spec.Index.Path} {
		if t.given() {
			globs = append(globs, f.scope.glob(t))
		}
	}
	switch {
	case !spec.Path.given():
	case spec.Held.Conversation != "":
		globs = append(globs, f.scope.about("").glob(spec.Path))
	case f.scope.conversation != "":
		globs = append(globs, f.scope.glob(spec.Path))
	}
	if f.current.path != "" {
		globs = append(globs, globEscaper.Replace(f.current.path))
	}
	return globs
}

// concerns reports whether a change to path calls for a search.
func (f *Follower) concerns(path string) bool {
	if f.strangers[path] {
		return false
	}
	spec := &f.profile.spec.Transcript
	if ok, _ := filepath.Match(f.scope.about("").glob(spec.Path), path); ok && spec.Held.Conversation != "" {
		// Whoever writes a file has it open, so one search settles whose it is.
		info, err := os.Stat(path)
		own, _ := filepath.Match(f.scope.glob(spec.Path), path)
		f.strangers[path] = err == nil && info.Size() > 0 && (!own || f.scope.conversation == "")
		return true
	}
	return slices.ContainsFunc(f.globs(), func(glob string) bool { return leadsTo(path, glob) })
}

func (f *Follower) folders() []string {
	var dirs []string
	for _, glob := range f.globs() {
		dirs = append(dirs, foldersFor(glob, f.began.Add(-recent))...)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
