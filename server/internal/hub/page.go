package hub

import (
	"math"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

const (
	defaultPage, maxPage = 200, 1000
	// escapeGrowth is how many bytes of JSON one byte of text can take.
	escapeGrowth = 6
	// recordBytes is about the most that a record takes, apart from its texts.
	recordBytes = 8 << 10
)

// A page counts what still fits in one answer. A snapshot has two, so each gets under half a frame.
type page struct{ items, bytes, taken int }

func (h *Hub) newPage(limit int) *page {
	if limit <= 0 {
		limit = defaultPage
	}
	return &page{items: min(limit, maxPage), bytes: h.Settings().Limits.FrameBytes * 2 / 5}
}

// takes makes room for an item with so many bytes of text. The first always fits, so that paging moves on.
func (p *page) takes(text int) bool {
	p.bytes -= recordBytes + escapeGrowth*text
	p.taken++
	return p.taken == 1 || p.taken <= p.items && p.bytes >= 0
}

func weight(msg *queue.Message) int {
	if msg.Turn != nil {
		return len(msg.Body) + len(msg.Turn.Reply) + len(msg.Turn.Error)
	}
	return len(msg.Body)
}

func before(params protocol.PageParams) int64 {
	if params.Before <= 0 {
		return math.MaxInt64
	}
	return params.Before
}
