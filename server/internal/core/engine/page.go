package engine

import (
	"math"

	"wilco/protocol"
)

const (
	defaultPage, maxPage = 200, 1000
	// escapeGrowth is how many bytes of JSON one byte of text can take.
	escapeGrowth = 6
	// recordBytes is about the most that a record takes, apart from its texts.
	recordBytes = 8 << 10
)

// A Page counts what still fits in one answer. A snapshot has two, so each gets under half a frame.
type Page struct {
	// Before is above the number of every item, and Limit is how many there may be.
	Before int64
	Limit  int

	bytes, taken int
}

// NewPage returns the page that params ask for, in frames of a size.
func NewPage(params protocol.PageParams, frameBytes int) Page {
	page := Page{Before: math.MaxInt64, Limit: defaultPage, bytes: frameBytes * 2 / 5}
	if params.Before > 0 {
		page.Before = params.Before
	}
	if params.Limit > 0 {
		page.Limit = min(params.Limit, maxPage)
	}
	return page
}

func (e *Engine) page(params protocol.PageParams) Page {
	return NewPage(params, e.settings.Limits.FrameBytes)
}

// Takes makes room for an item with so many bytes of text. The first always fits, so that paging moves on.
func (p *Page) Takes(text int) bool {
	p.bytes -= recordBytes + escapeGrowth*text
	p.taken++
	return p.taken == 1 || p.taken <= p.Limit && p.bytes >= 0
}
