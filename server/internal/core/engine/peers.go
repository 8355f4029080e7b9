package engine

import (
	"cmp"
	"reflect"
	"time"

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
type Reconnected struct {
	Window string
	// Clock is the time that it has just told, if it is another machine's.
	Clock time.Time
}

func (r Reconnected) apply(e *Engine) {
	e.exchange.ReadClock(e.now, r.Window, r.Clock)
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
	e.exchange.ReadClock(e.now, r.Packet.From, r.Packet.Clock)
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
	if !wellFormed(core.MachineOf(window), offer) {
		return
	}
	m := remote.Offered(window, e.addressOf(window), offer)
	var refusal error
	m.To, refusal = e.offeredTo(offer)
	if m.FromMachine() && e.vet(m) != nil {
		return
	}
	if refusal == nil {
		_, refusal = e.admit(true, m)
	}
	if refusal != nil {
		m.Number(e.now, m.ID, e.lastMessage+1)
		m.Fail(e.now, protocol.ReasonRefused, refusal.Error())
	}
	if refusal != nil && m.FromMachine() { // Its sender has it, and must not fill our disk.
		m.Body = core.Excerpt(m.Body, callLetters)
	}
	_ = e.accept(Write{}, receipt{Message: m})
}

// wellFormed reports an offer whose id and sender can stand in a header, and whose id is that machine's to give.
func wellFormed(machine string, offer protocol.Offer) bool {
	id, ok := evidence.HeaderID(evidence.Tag + " id: " + offer.ID)
	return ok && id == offer.ID && (machine == "" || core.IsIDOf(machine, id) && isWord(offer.From))
}

// offeredTo returns an offer's target, which has at least a name also if it is refused.
func (e *Engine) offeredTo(offer protocol.Offer) (core.Party, error) {
	to := core.Party{Pane: offer.ToPane, Name: core.Excerpt(offer.To, maxNameLetters)}
	if to.Pane != "" || to.Name == protocol.Person {
		return e.reach(to, "")
	}
	target, err := e.target(to.Name)
	return cmp.Or(target, to), err
}
