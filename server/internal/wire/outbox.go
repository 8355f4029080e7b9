package wire

import (
	"context"
	"sync"

	"wilco/server/internal/wake"
)

// An Outbox stands between a writer that must never wait and a socket that may stall.
// When it is full it forgets its backlog, so the newest item always gets through.
type Outbox[T any] struct {
	limit int
	ready chan struct{}

	mu      sync.Mutex
	items   []T
	dropped bool
}

// NewOutbox returns an outbox that holds limit items.
func NewOutbox[T any](limit int) *Outbox[T] {
	return &Outbox[T]{limit: limit, ready: make(chan struct{}, 1)}
}

// Put adds an item. It never blocks.
func (o *Outbox[T]) Put(item T) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.items) == o.limit {
		o.items, o.dropped = nil, true
	}
	o.items = append(o.items, item)
	wake.Signal(o.ready)
}

// Take waits for items and returns them all, oldest first, and whether any
// were dropped just before them. Once ctx has ended it returns none.
func (o *Outbox[T]) Take(ctx context.Context) (items []T, dropped bool) {
	for len(items) == 0 {
		select {
		case <-o.ready:
		case <-ctx.Done():
		}
		o.mu.Lock()
		items, dropped, o.items, o.dropped = o.items, o.dropped, nil, false
		o.mu.Unlock()
		if ctx.Err() != nil {
			return nil, false
		}
	}
	return items, dropped
}
