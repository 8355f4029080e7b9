package engine

import (
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

const maxKeyBytes = 256

// A Key ties a sender's own name for a send to what it asked for, and to the messages that answered it.
type Key struct {
	Sender   core.Party
	Key      string
	Messages []string
	// To is the target as it was written, folded.
	To                      string
	ReplyTo                 string
	NoSubmit, Now, NoAnswer bool
}

// retried returns the receipts that a send's key was first given, or else the key to store, if it has one.
// It refuses a send that is not the first one again. Targets are where that would go now, if anywhere.
func (e *Engine) retried(params protocol.SendParams, m *mailbox.Message, targets []core.Party) (_ *Key, receipts []receipt, _ error) {
	key := &Key{Sender: m.From, Key: strings.TrimSpace(params.Key), To: core.Fold(params.To), ReplyTo: m.ReplyTo, NoSubmit: m.NoSubmit, Now: m.Now, NoAnswer: m.NoAnswer}
	switch {
	case key.Key == "":
		return nil, nil, nil
	case len(key.Key) > maxKeyBytes:
		return nil, nil, core.OverLimit("The key is %d bytes, over the limit of %d.", len(key.Key), maxKeyBytes)
	}
	used, err := find[*Key](e, FindKey{Sender: key.Sender, Key: key.Key})
	if used == nil {
		return key, nil, err
	}
	for _, id := range used.Messages {
		first, err := e.messageFor(id)
		if err != nil {
			return nil, nil, err
		}
		if how := key.difference(used, first, m, targets); how != "" {
			return nil, nil, protocol.Errorf(protocol.CodeKeyUsed, "The key %q belongs to %s, which was sent %s. Nothing was sent now. Use a new key for a new message.", key.Key, id, how)
		}
		receipts = append(receipts, receipt{first, true})
	}
	return nil, receipts, nil
}

// difference says how the first send with a key was not this one; it is empty for a retry.
func (k *Key) difference(used *Key, first, m *mailbox.Message, targets []core.Party) string {
	label := core.Party{Window: first.To.Window, Name: first.To.Name}
	switch all := k.To == protocol.All; {
	case !used.Sender.Is(k.Sender):
		return "by an earlier pane of your name"
	case !first.Erased && !first.SameText(m):
		return "with another text"
	case used.ReplyTo != k.ReplyTo || used.NoSubmit != k.NoSubmit || used.Now != k.Now || used.NoAnswer != k.NoAnswer:
		return "with other options"
	case used.To != "" && (used.To == protocol.All) != all:
	case slices.ContainsFunc(targets, first.To.Is):
		return ""
	case slices.ContainsFunc(targets, label.Is):
		return "to an earlier pane named " + first.To.Name
	case all, len(targets) == 0 && (k.To == used.To || k.To == core.Fold(first.To.Name)):
		return "" // The pane has been closed or renamed since, or its window is down.
	}
	return "to another target"
}
