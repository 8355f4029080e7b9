package agent

import (
	"time"

	"wilco/server/internal/core/evidence"
)

// clockSlack covers file systems whose times lag the clock or are coarse.
const clockSlack = 2 * time.Second

// source is one conversation's transcript. Its path is empty until the file is found.
type source struct {
	path    string
	tail    tail
	opened  bool
	emitted emitted
}

// read emits the facts that are new, and not from before since. Each gets every record.
func (s *source) read(spec *transcriptSpec, since time.Time, each func(record), emit func(evidence.Fact, record)) error {
	if s.path == "" {
		return nil
	}
	if !s.opened {
		s.opened = true
		if end, written := endOf(s.path); written.Before(since.Add(-clockSlack)) {
			s.tail = end
		}
	}
	return s.tail.read(s.path, func(line []byte) bool {
		r := newRecord(line)
		if fact, ok := spec.fact(r, since); ok && s.emitted.add(line, spec.written(r), s.tail.rewrites) {
			emit(fact, r)
		}
		each(r)
		return true
	})
}
