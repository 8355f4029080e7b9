package agent

import (
	"bytes"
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
	// globs match the files that could tell it something new.
	globs []string
	// pointed and held are what the pointer and the open files said last.
	// Only a change counts, since another way may be ahead of them.
	pointed, held string
	// strangers are the transcripts that were written to, and are not this agent's.
	strangers map[string]bool
	index     tail
	// others has the place reached in each transcript that was searched for a message.
	others map[string]*tail
}

const (
	// pointerSlack allows for an agent that was noticed only some time after it started.
	pointerSlack = time.Minute
	// recent is how long before the start a folder may have been made for this agent's transcript.
	recent = 24 * time.Hour
)

func newLocator(spec *transcriptSpec, in scope) locator {
	index, _ := endOf(in.first(spec.Index.Path))
	return locator{began: time.Now(), strangers: map[string]bool{}, index: index, others: map[string]*tail{}}
}

// identify moves the Follower to the conversation that its agent is in now.
func (f *Follower) identify() {
	f.readPointer()
	f.readHeld()
	f.readIndex()
	f.seek()
}

func (f *Follower) readPointer() {
	spec := f.profile.spec.Transcript.Pointer
	path := f.scope.first(spec.Path)
	// An old pointer was left by another process with the same pid.
	if info, err := os.Stat(path); err != nil || info.ModTime().Before(f.since.Add(-pointerSlack)) {
		return
	}
	text, _ := readSmall(path)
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
	var newest string
	var newestAt time.Time
	for _, path := range f.heldTranscripts() {
		first := firstRecord(path)
		if spec.Held.Ignore.any(first) {
			continue
		}
		delete(f.strangers, path)
		id := first.get(spec.Held.Conversation)
		if info, err := os.Stat(path); err == nil && id != "" && info.ModTime().After(newestAt) {
			newest, newestAt = id, info.ModTime()
		}
	}
	if newest != f.held {
		f.held = newest
		f.enter(newest, protocol.SourceTranscript, "the file that the agent has open")
	}
}

// firstRecord is empty until the first line is complete.
func firstRecord(path string) record {
	var first []byte
	_ = (&tail{fromTop: true}).read(path, func(line []byte) bool {
		first = bytes.Clone(line)
		return false
	})
	return newRecord(first)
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
		if f.claim(entry.get(spec.Text)) {
			f.enter(entry.get(spec.Conversation), protocol.SourceTranscript, "the agent's index of prompts")
		}
		return true
	})
}

// seek moves to another transcript if an expected message has been taken there.
func (f *Follower) seek() {
	spec := &f.profile.spec.Transcript
	if spec.Seek.Conversation == "" || !f.expecting() {
		return
	}
	paths, _ := filepath.Glob(f.scope.about("").glob(spec.Path))
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || path == f.current.path || info.ModTime().Before(f.since.Add(-clockSlack)) {
			continue
		}
		if f.others[path] == nil {
			f.others[path] = new(tail)
		}
		found := false
		_ = f.others[path].read(path, func(line []byte) bool {
			if bytes.Contains(line, []byte(classify.Tag)) {
				fact, _ := spec.fact(newRecord(line), f.since)
				found = fact.Kind == classify.Taken && f.claim(fact.Text)
			}
			return !found
		})
		if found {
			f.enter(firstRecord(path).get(spec.Seek.Conversation), protocol.SourceTranscript, "the transcript that took a message")
		}
	}
}

func (f *Follower) interests() []string {
	spec := &f.profile.spec.Transcript
	var globs []string
	for _, t := range []template{spec.Pointer.Path, spec.Index.Path} {
		if t.given() {
			globs = append(globs, f.scope.glob(t))
		}
	}
	switch {
	case !spec.Path.given():
	case spec.Held.Conversation != "", spec.Seek.Conversation != "":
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
	if f.strangers[path] || !slices.ContainsFunc(f.globs, func(glob string) bool { return leadsTo(path, glob) }) {
		return false
	}
	spec := &f.profile.spec.Transcript
	if ok, _ := filepath.Match(f.scope.about("").glob(spec.Path), path); ok && spec.Held.Conversation != "" {
		// Whoever writes a file has it open, so the one search that follows settles whose it is.
		info, err := os.Stat(path)
		f.strangers[path] = err == nil && info.Size() > 0
	}
	return true
}

func (f *Follower) folders() []string {
	var dirs []string
	for _, glob := range f.globs {
		dirs = append(dirs, foldersFor(glob, f.began.Add(-recent))...)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
