package hub

import (
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/classify"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
)

// Link carries packets to other windows.
type Link interface {
	// Send never waits. Packets for one window stay in order, but any may be dropped.
	Send(workspace string, packet protocol.Packet)
}

// neighbours is what is known of other windows.
type neighbours struct {
	peers []protocol.Peer
	// met has every workspace that has been a peer, since one that is down may be back soon.
	met []string
}

// SetPeers says which other windows are running.
func (h *Hub) SetPeers(peers []protocol.Peer) {
	h.tell(func(time.Time) {
		h.peers = peers
		for _, peer := range peers {
			h.met = merge(h.met, peer.Workspace)
		}
		h.announceWindow()
	})
}

// Reconnected says that packets to or from a window may have been lost.
func (h *Hub) Reconnected(workspace string) {
	h.tell(func(now time.Time) { h.queue.Reconnected(now, workspace) })
}

// Receive takes a packet from another window. One that cannot be acted on is
// dropped, and its sender tries again.
func (h *Hub) Receive(packet protocol.Packet) {
	h.tell(func(now time.Time) {
		if err := h.receive(now, packet); err != nil {
			h.log.Warn("dropped a packet", zap.String("from", packet.From), zap.Error(err))
		}
	})
}

func (h *Hub) receive(now time.Time, packet protocol.Packet) error {
	msg, err := h.message(queue.Subject(packet))
	switch {
	case err != nil:
		return err
	case msg == nil && packet.Offer != nil:
		return h.takeOffer(now, packet.From, *packet.Offer)
	}
	h.queue.Receive(now, packet, msg)
	return nil
}

func (h *Hub) takeOffer(now time.Time, workspace string, offer protocol.Offer) error {
	if id, _ := classify.HeaderID(classify.Tag + " id: " + offer.ID); id == "" || id != offer.ID {
		return protocol.Errorf(protocol.CodeInvalidParams, "%q is not a message id", offer.ID)
	}
	s, refusal := h.seatFor(offer.To)
	if refusal == nil {
		offer.To = s.Name
	} else if h.queue.Awaits(offer.To) {
		refusal = nil
	}
	msg := h.queue.Offered(now, workspace, h.addressOf(workspace), offer, refusal)
	return h.accept(now, store.Batch{Messages: []*queue.Message{msg}})
}

// post sends nothing while the store is failing: another window must not rely on what a crash would undo.
func (h *Hub) post(workspace string, packet protocol.Packet) {
	if h.options.Link != nil && h.fault == nil {
		packet.From = h.options.Workspace
		h.options.Link.Send(workspace, packet)
	}
}
