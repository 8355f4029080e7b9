package hub

import (
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

const maxKeyBytes = 256

// newKey describes a send, so that a retry can be told from another send. It is nil for one with no key.
func newKey(caller Caller, to, key string, msg *queue.Message) (*store.Key, error) {
	switch key = strings.TrimSpace(key); {
	case key == "":
		return nil, nil
	case len(key) > maxKeyBytes:
		return nil, protocol.Errorf(protocol.CodeLimit, "The key is %d bytes, over the limit of %d.", len(key), maxKeyBytes)
	}
	request := &store.Request{SenderPane: caller.pane, To: queue.Fold(to), ReplyTo: msg.ReplyTo, NoSubmit: msg.NoSubmit, Now: msg.Now}
	return &store.Key{Sender: msg.From, Key: key, Request: request}, nil
}

// retried returns the receipts that a key was first given, or nil for a new key.
// It refuses a send that is not the first one again. Copies are where that would go now, if anywhere.
func (h *Hub) retried(key *store.Key, body string, copies []*queue.Message) (receipts []receipt, err error) {
	if key == nil {
		return nil, nil
	}
	used, err := h.store.Key(key.Sender, key.Key)
	if used == nil {
		return nil, unreadable(err)
	}
	for i, id := range used.Messages {
		first, err := h.messageFor(id)
		if err != nil {
			return nil, err
		}
		was, targetPane := used.Request, ""
		if was == nil {
			was = h.requestBehind(first, key.Request)
		} else {
			targetPane = was.TargetPanes[i]
		}
		if how := h.difference(first, was, key.Request, targetPane, body, copies); how != "" {
			return nil, protocol.Errorf(protocol.CodeKeyUsed, "The key %q belongs to %s, which was sent %s. Nothing was sent now. Use a new key for a new message.", key.Key, id, how)
		}
		receipts = append(receipts, receipt{id: id, duplicate: true})
	}
	return receipts, nil
}

// requestBehind stands in for a request that was not stored. What the message cannot tell is taken to be as it is now.
func (h *Hub) requestBehind(first *queue.Message, now *store.Request) *store.Request {
	was := &store.Request{To: now.To, ReplyTo: first.ReplyTo, NoSubmit: first.NoSubmit, Now: first.Now}
	if s := h.seatWithID(now.SenderPane); s != nil && s.AfterMessage < first.Seq {
		was.SenderPane = s.ID
	}
	return was
}

// difference says how the first send with a key was not this one; it is empty for a retry.
func (h *Hub) difference(first *queue.Message, was, now *store.Request, targetPane, body string, copies []*queue.Message) string {
	const otherTarget = "to another target"
	switch {
	case was.SenderPane != now.SenderPane:
		return "by an earlier pane of your name"
	case strings.TrimSpace(first.Body) != strings.TrimSpace(queue.Clean(body)):
		return "with another text"
	case was.ReplyTo != now.ReplyTo || was.NoSubmit != now.NoSubmit || was.Now != now.Now:
		return "with other options"
	case (was.To == protocol.All) != (now.To == protocol.All):
		return otherTarget
	}
	at := slices.IndexFunc(copies, func(msg *queue.Message) bool { return now.To != protocol.All || sameAddress(msg, first) })
	if at < 0 { // The pane has been closed or renamed since, or its window is down.
		if now.To == was.To || now.To == queue.Fold(first.To) {
			return ""
		}
		return otherTarget
	}
	id, createdAt := h.paneAt(copies[at])
	// A pane that is started under a closed one's name takes over its queue.
	heir := (targetPane == "" || createdAt.After(first.CreatedAt)) && first.WaitedPast(createdAt)
	switch {
	case id != "" && id == targetPane, id == "" && targetPane != "" && now.To == was.To:
		return ""
	case !sameAddress(copies[at], first):
		return otherTarget
	case id == "" || heir:
		return ""
	}
	return "to an earlier pane named " + first.To
}

func sameAddress(a, b *queue.Message) bool {
	if a.Remote != nil && b.Remote != nil {
		return a.Remote.Workspace == b.Remote.Workspace && queue.Fold(a.Remote.Pane) == queue.Fold(b.Remote.Pane)
	}
	return queue.Fold(a.To) == queue.Fold(b.To)
}

// paneAt returns the pane that has a new message's address now, if one is known.
func (h *Hub) paneAt(msg *queue.Message) (id string, createdAt time.Time) {
	if msg.Remote == nil {
		if s := h.seatNamed(msg.To); s != nil {
			return s.ID, s.CreatedAt
		}
		return "", time.Time{}
	}
	for _, peer := range h.peers {
		for _, pane := range peer.Panes {
			if peer.Workspace == msg.Remote.Workspace && (pane.ID == msg.Remote.Pane || queue.Fold(pane.Name) == queue.Fold(msg.Remote.Pane)) {
				return pane.ID, pane.CreatedAt
			}
		}
	}
	return "", time.Time{}
}
