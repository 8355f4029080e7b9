package queue

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"wilco/protocol"
	"wilco/server/internal/classify"
)

// maxTimeline bounds a timeline. Past it, entries go from the middle.
const maxTimeline = 40

// Message is the record of one message. Its JSON is a stored format; the
// fields that the JSON leaves out are stored in columns of their own.
type Message struct {
	ID   string `json:"-"`
	Seq  int64  `json:"-"`
	From string `json:"-"`
	To   string `json:"-"`
	Body string `json:"-"`
	// Open reports that the machine is following the message, and needs it back after a restart.
	Open bool `json:"-"`

	Rev       int             `json:"rev"`
	CreatedAt time.Time       `json:"createdAt"`
	ReplyTo   string          `json:"replyTo,omitempty"`
	Thread    string          `json:"thread,omitempty"`
	Task      string          `json:"task,omitempty"`
	NoSubmit  bool            `json:"noSubmit,omitempty"`
	Now       bool            `json:"now,omitempty"`
	Notice    protocol.Notice `json:"notice,omitempty"`
	Remote    *Remote         `json:"remote,omitempty"`
	// Hops counts the agent-to-agent messages in a row, with no work between them, that end with this one.
	Hops int `json:"hops,omitempty"`
	// Noticed is the hold that the sender's one still-held notice named.
	Noticed protocol.Hold `json:"noticed,omitempty"`
	// About is the message that a still-held notice is about.
	About string `json:"about,omitempty"`
	// Resent reports that a later message stands in for this one.
	Resent bool `json:"resent,omitempty"`
	// Recalled is why the message stopped being wanted.
	Recalled string `json:"recalled,omitempty"`

	Status protocol.Status `json:"status"`
	Wait   Wait            `json:"wait,omitzero"`
	Reason protocol.Reason `json:"reason,omitempty"`
	// Detail says in a sentence why the message failed or was withdrawn.
	Detail   string             `json:"detail,omitempty"`
	Delivery *protocol.Delivery `json:"delivery,omitempty"`
	Rule     string             `json:"rule,omitempty"`
	Turn     *protocol.Turn     `json:"turn,omitempty"`
	Timeline []protocol.Change  `json:"timeline"`

	trail *classify.Trail
	// owed marks an Enter that was withheld, to be sent when it is safe.
	owed bool
}

// Wait is why a queued message has not gone in. The zero Wait lets it go.
type Wait struct {
	Hold   protocol.Hold `json:"hold"`
	Detail string        `json:"detail,omitempty"`
	Ahead  int           `json:"ahead,omitempty"`
	// Remedy is what a person can do to end the wait.
	Remedy protocol.Action `json:"remedy,omitempty"`
}

// Fold gives the form in which names are compared.
func Fold(name string) string {
	return norm.NFC.String(cases.Fold().String(strings.TrimSpace(name)))
}

// Finished reports that nothing more is expected, though late evidence may still come.
func (msg *Message) Finished() bool {
	return !msg.onItsWay() && (!msg.is(protocol.ReceivedAndStarted) || msg.Turn != nil)
}

// Started reports that the agent took the message into a turn.
func (msg *Message) Started() bool { return msg.is(protocol.ReceivedAndStarted) }

func (msg *Message) queued() bool { return msg.Status == protocol.StatusQueued }

// pending reports that the message is still in our hands.
func (msg *Message) pending() bool { return msg.queued() || msg.Status == protocol.StatusDelivering }

// onItsWay reports that a second copy would be a duplicate.
func (msg *Message) onItsWay() bool {
	return msg.pending() || msg.is(protocol.QueuedBehind, protocol.ReceivedNotStarted, protocol.NeedsEnter)
}

func (msg *Message) is(states ...protocol.DeliveryState) bool {
	return msg.Status == protocol.StatusSent && msg.Delivery != nil && slices.Contains(states, msg.Delivery.State)
}

func (msg *Message) inbound() bool  { return msg.Remote != nil && msg.Remote.Inbound }
func (msg *Message) outbound() bool { return msg.Remote != nil && !msg.Remote.Inbound }

// fromAgent reports a sender that is a pane, in this window or another.
func (msg *Message) fromAgent() bool {
	if msg.inbound() {
		return msg.Remote.Pane != protocol.Person
	}
	return msg.From != protocol.Person && msg.Notice == ""
}

// state is the one word for where the message stands.
func (msg *Message) state() string {
	switch {
	case msg.queued() && msg.Wait.Hold != "":
		return string(msg.Wait.Hold)
	case msg.Turn != nil:
		return "turn ended"
	case msg.Status == protocol.StatusSent && msg.Delivery != nil:
		return string(msg.Delivery.State)
	}
	return string(msg.Status)
}

// log puts the present state on the timeline, if it is a new one.
func (msg *Message) log(now time.Time) {
	state := msg.state()
	if n := len(msg.Timeline); n > 0 && msg.Timeline[n-1].State == state {
		return
	}
	// Published copies share the old slice, so it is never written to.
	if len(msg.Timeline) >= maxTimeline {
		msg.Timeline = slices.Delete(slices.Clone(msg.Timeline), maxTimeline/4, maxTimeline/4+1)
	}
	msg.Timeline = append(slices.Clip(msg.Timeline), protocol.Change{At: now, State: state, Detail: msg.summary()})
}
