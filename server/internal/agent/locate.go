package agent

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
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
	// log is the place reached in a pointer that is a log.
	log tail
	// launched is the conversation that the process began in, and typed the person's last prompt.
	launched string
	typed    typedPrompt
	others   map[string]*searched
}

const (
	// pointerSlack allows for an agent that was noticed only some time after it started.
	pointerSlack = time.Minute
	// recent is how long before the start a folder may have been made for this agent's transcript.
	recent = 24 * time.Hour
)

func newLocator(spec *transcriptSpec, in scope) locator {
	index, _ := endOf(in.first(spec.Index.Path))
	return locator{began: time.Now(), strangers: map[string]bool{}, index: index, others: map[string]*searched{}}
}

func (f *Follower) rescope(in scope) {
	index := f.profile.spec.Transcript.Index.Path
	if in.conversation = f.scope.conversation; in.first(index) != f.scope.first(index) {
		f.index, _ = endOf(in.first(index))
	}
	f.scope = in
}

// identify moves the Follower to the conversation that its agent is in now.
func (f *Follower) identify() {
	f.readPointer()
	f.readHeld()
	f.readIndex()
	f.readPrompts()
	f.seek()
}

func (f *Follower) readPointer() {
	spec := f.profile.spec.Transcript.Pointer
	path := spec.find(f.scope)
	// An old pointer was left by another process with the same pid.
	if info, err := os.Stat(path); err != nil || info.ModTime().Before(f.since.Add(-pointerSlack)) {
		return
	}
	var id string
	if spec.Line.given() {
		id = f.readLog(path, spec.Line)
	} else {
		id = f.readNote(spec)
	}
	if id != "" && id != f.pointed {
		f.pointed = id
		f.enter(id, protocol.SourceTranscript, "the agent's note of its process")
	}
}

func (f *Follower) readLog(path string, naming pattern) (id string) {
	_ = f.log.read(path, func(line []byte) bool {
		if groups := naming.re.FindSubmatch(line); groups != nil {
			id = string(groups[1])
		}
		return true
	})
	return id
}

func (f *Follower) readNote(spec pointerSpec) (id string) {
	pointer := spec.read(f.scope)
	if job, moved := f.profile.jobNamedBy(pointer, f.scope); moved {
		pointer = job.pointer
		f.note(func(place *Place) {
			if !f.pinned {
				place.Job = job.id
			}
		})
	}
	if folder := pointer.get(spec.Folder); filepath.IsAbs(folder) {
		f.scope.dir = folder
		f.note(func(place *Place) { place.Folder = folder })
	}
	return pointer.get(spec.Conversation)
}

// readHeld picks, of the transcripts that the agent has open, the one that took a prompt last.
// Others may still be written to. Where none has taken any, it is the one written last.
func (f *Follower) readHeld() {
	spec := &f.profile.spec.Transcript
	if spec.Held.Conversation == "" {
		return
	}
	var newest string
	var newestPrompt, newestWrite time.Time
	for _, path := range f.heldTranscripts() {
		first := firstRecord(path)
		if spec.Held.Ignore.any(first) {
			continue
		}
		delete(f.strangers, path)
		id := first.get(spec.Held.Conversation)
		info, err := os.Stat(path)
		if err != nil || id == "" {
			continue
		}
		prompt := f.lastPrompt(path)
		if cmp.Or(prompt.Compare(newestPrompt), info.ModTime().Compare(newestWrite)) > 0 {
			newest, newestPrompt, newestWrite = id, prompt, info.ModTime()
		}
	}
	if newest != f.held {
		f.held = newest
		f.enter(newest, protocol.SourceTranscript, "the file that the agent has open")
	}
}

// lastPrompt returns when a transcript last took a prompt during this run, or zero.
func (f *Follower) lastPrompt(path string) time.Time {
	other := f.other(path)
	f.profile.spec.Transcript.takes(path, &other.tail, f.since, func(_ evidence.Fact, at time.Time) bool {
		other.prompted = at
		return false
	})
	return other.prompted
}

// searched is the place reached in a transcript that may be this agent's.
type searched struct {
	tail     tail
	prompted time.Time
}

func (f *Follower) other(path string) *searched {
	if f.others[path] == nil {
		f.others[path] = new(searched)
	}
	return f.others[path]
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
	glob := f.scope.anyConversation().glob(f.profile.spec.Transcript.Path)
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

// seek moves to another transcript if an expected prompt has been taken there.
func (f *Follower) seek() {
	spec := &f.profile.spec.Transcript
	if spec.Seek.Conversation == "" || !f.expecting() {
		return
	}
	f.drain() // The same words in the present conversation count first.
	for _, path := range spec.writtenSince(f.scope, f.since) {
		if path == f.current.path || !f.expecting() {
			continue
		}
		if spec.takes(path, &f.other(path).tail, f.since, f.claimAny) {
			f.enter(firstRecord(path).get(spec.Seek.Conversation), protocol.SourceTranscript, "the transcript that took a prompt")
		}
	}
}

func (f *Follower) interests() []string {
	spec := &f.profile.spec.Transcript
	globs := spec.Pointer.globs(f.scope)
	if f.Place().Job != "" {
		globs = append(globs, f.scope.glob(f.profile.spec.Job.Pointers))
	}
	for _, t := range []template{spec.Index.Path, spec.Prompts.Path} {
		if t.given() {
			globs = append(globs, f.scope.glob(t))
		}
	}
	switch {
	case !spec.Path.given():
	case spec.Held.Conversation != "", spec.Seek.Conversation != "":
		globs = append(globs, f.scope.anyConversation().glob(spec.Path))
	case f.scope.conversation != "":
		globs = append(globs, f.scope.glob(spec.Path))
	}
	for _, path := range []string{f.current.path, f.former.path} {
		if path != "" {
			globs = append(globs, globEscaper.Replace(path))
		}
	}
	return globs
}

// concerns reports whether a change to path calls for a search.
func (f *Follower) concerns(path string) bool {
	if f.strangers[path] || !slices.ContainsFunc(f.globs, func(glob string) bool { return leadsTo(path, glob) }) {
		return false
	}
	spec := &f.profile.spec.Transcript
	if ok, _ := filepath.Match(f.scope.anyConversation().glob(spec.Path), path); ok && spec.Held.Conversation != "" {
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
