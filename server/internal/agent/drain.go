package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"go.uber.org/zap"

	"wilco/server/internal/core/evidence"
)

// former is the transcript of the conversation that the agent has just left. Its last records may be written after that.
type former struct {
	path   string
	tail   tail
	leftAt time.Time
}

// drain emits the facts that the transcripts have gained.
func (f *Follower) drain() {
	f.drainFormer()
	spec, rewrites := &f.profile.spec.Transcript, f.current.tail.rewrites
	calls := func(r record) { f.readCalls(spec.Calls, r, spec.written) }
	reportRewrite := func() {
		if now := f.current.tail.rewrites; now != rewrites {
			rewrites = now
			f.emit(missed(""))
		}
	}
	err := f.current.read(spec, f.since, calls, func(fact evidence.Fact, r record) {
		reportRewrite()
		f.note(func(place *Place) {
			place.Transcript, place.Folder = f.current.path, cmp.Or(r.get(spec.Folder), place.Folder)
		})
		if !f.isNew(fact, f.passes) {
			return
		}
		if fact.Kind == evidence.Taken {
			f.former = former{} // More of it would pass for part of this turn.
			f.setCalls(Calls{delegated: f.Calls().delegated})
		}
		f.report(fact)
	})
	reportRewrite()
	f.whole = err == nil && f.current.path != ""
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.watcher.log.Warn("cannot read a transcript", zap.Error(err))
	}
}

// drainFormer leaves out what happened after the agent left, which may be another process's doing.
func (f *Follower) drainFormer() {
	old, rewrites := &f.former, f.former.tail.rewrites
	if old.path == "" {
		return
	}
	_ = old.tail.read(old.path, func(line []byte) bool {
		fact, ok := f.profile.spec.Transcript.fact(newRecord(line), f.since)
		switch {
		case old.tail.rewrites != rewrites, fact.At.After(old.leftAt):
			old.path = ""
		case ok && !fact.At.IsZero() && f.isNew(fact, f.passes-1):
			f.report(fact)
		}
		return old.path != ""
	})
}

// isNew reports a fact that is no copy of one from an earlier pass.
func (f *Follower) isNew(fact evidence.Fact, pass int) bool {
	return fact.At.IsZero() || f.heard.add(fmt.Append(nil, fact.At.UnixNano(), fact.Kind, fact.Text), fact.At, pass)
}

func (f *Follower) report(fact evidence.Fact) {
	if fact.Kind == evidence.Taken {
		f.claimAny(fact, fact.At)
	}
	f.emit(fact)
}
