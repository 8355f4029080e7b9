package engine

import (
	"reflect"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/remote"
)

// Peers lists the other windows that are running.
type Peers []protocol.Peer

func (peers Peers) apply(e *Engine) {
	if reflect.DeepEqual(Peers(e.peers), peers) {
		return
	}
	e.peers = peers
	for _, peer := range peers {
		e.met = include(e.met, peer.Workspace)
	}
	e.publishWindow()
}

// Reconnected says that packets to or from a window may have been lost.
type Reconnected struct{ Window string }

func (r Reconnected) apply(e *Engine) {
	for _, m := range e.messages {
		if m.Open && (m.From.Window == r.Window || m.To.Window == r.Window) {
			e.exchange.Repeat(m)
			e.open(m)
		}
	}
}

// Received is a packet from another window. One that cannot be acted on is dropped, and its sender tries again.
type Received struct{ Packet protocol.Packet }

func (r Received) apply(e *Engine) {
	switch m, err := e.message(remote.Subject(r.Packet)); {
	case err != nil:
	case m == nil && r.Packet.Offer != nil:
		e.takeOffer(r.Packet.From, *r.Packet.Offer)
	case e.exchange.Receive(e.now, r.Packet, m):
		e.open(m)
	}
}

// takeOffer stores even a message that it refuses, so that a repeat of the offer gets the same answer.
func (e *Engine) takeOffer(window string, offer protocol.Offer) {
	if id, _ := evidence.HeaderID(evidence.Tag + " id: " + offer.ID); id == "" || id != offer.ID {
		return
	}
	m := remote.Offered(window, e.addressOf(window), offer)
	var refusal error
	if offer.ToPane != "" {
		m.To, refusal = e.reach(core.Party{Pane: offer.ToPane, Name: offer.To}, "")
	} else if m.To, refusal = e.target(offer.To); refusal != nil {
		m.To.Name = offer.To
	}
	if refusal == nil {
		_, refusal = e.admit(true, m)
	}
	if refusal != nil {
		m.Number(e.now, m.ID, e.lastMessage+1)
		m.Fail(e.now, protocol.ReasonRefused, refusal.Error())
	}
	_ = e.accept(Write{}, receipt{Message: m})
}
