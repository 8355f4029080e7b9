package agent

import (
	"hash/maphash"
	"time"

	"wilco/server/internal/classify"
)

const (
	// clockSlack covers file systems whose times lag the clock or are coarse.
	clockSlack = 2 * time.Second
	// maxCopies bounds the lines remembered. One that is forgotten is repeated only if its file is rewritten.
	maxCopies = 1 << 16
)

// source is one conversation's transcript. Its path is empty until the file is found.
type source struct {
	path   string
	tail   tail
	opened bool
	// copies has the lines that gave facts, by hash, so that a rewritten file repeats none.
	copies map[uint64]copies
}

// copies counts equal lines: all that were ever emitted, and those met since the given rewrite.
type copies struct{ emitted, met, rewrite int }

var lineSeed = maphash.MakeSeed()

// read emits the facts that are new, and not from before since.
func (s *source) read(spec *transcriptSpec, since time.Time, emit func(classify.Fact)) error {
	if s.path == "" {
		return nil
	}
	if !s.opened {
		s.opened, s.copies = true, map[uint64]copies{}
		if end, written := endOf(s.path); written.Before(since.Add(-clockSlack)) {
			s.tail = end
		}
	}
	return s.tail.read(s.path, func(line []byte) bool {
		if fact, ok := spec.fact(line, since); ok && s.fresh(line) {
			emit(fact)
		}
		return true
	})
}

func (s *source) fresh(line []byte) bool {
	hash := maphash.Bytes(lineSeed, line)
	c, known := s.copies[hash]
	if !known && len(s.copies) >= maxCopies {
		clear(s.copies)
	}
	if c.rewrite != s.tail.rewrites {
		c.met, c.rewrite = 0, s.tail.rewrites
	}
	c.met++
	fresh := c.met > c.emitted
	c.emitted = max(c.emitted, c.met)
	s.copies[hash] = c
	return fresh
}
