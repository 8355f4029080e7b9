package protocol

import "time"

// Packet is one word from one window's server to another's. It has one field
// besides From and Clock. Packets may be lost or repeated: each is safe to get twice,
// and is sent again until it is answered.
type Packet struct {
	// From is the workspace of the server that sent the packet.
	From string `json:"from"`
	// Clock is the time by that server's clock, from which another machine reckons the next expiry that it gives.
	Clock time.Time `json:"clock,omitzero"`
	Offer *Offer    `json:"offer,omitempty"`
	// Withdraw is the id of a message that its sender wants back.
	Withdraw string  `json:"withdraw,omitempty"`
	Report   *Report `json:"report,omitempty"`
	Ack      *Ack    `json:"ack,omitempty"`
}

// Offer hands a message to the window of its target, which owns its queue from then on.
type Offer struct {
	ID string `json:"id"`
	// From and To are panes of the sending and the receiving window.
	From string `json:"from"`
	To   string `json:"to"`
	// FromPane and ToPane are their ids, where the sender knows them.
	FromPane string `json:"fromPane,omitempty"`
	ToPane   string `json:"toPane,omitempty"`
	Body     string `json:"body"`
	NoSubmit bool   `json:"noSubmit,omitempty"`
	Now      bool   `json:"now,omitempty"`
	NoAnswer bool   `json:"noAnswer,omitempty"`
	ReplyTo  string `json:"replyTo,omitempty"`
	Thread   string `json:"thread,omitempty"`
	// Hops counts the quick agent-to-agent messages in a row that led to this one.
	Hops int `json:"hops,omitempty"`
	// Expires is the time, by the receiver's clock, from which the message must not be typed, unless an Ack moves it.
	Expires time.Time `json:"expires"`
}

// Report tells the sending window where a message stands. Unchanged, it is a heartbeat.
type Report struct {
	ID string `json:"id"`
	// Rev orders the reports of one message.
	Rev int `json:"rev"`
	// Pane is the id of the pane whose queue has the message.
	Pane       string `json:"pane,omitempty"`
	Status     Status `json:"status"`
	Route      Route  `json:"route,omitempty"`
	Hold       Hold   `json:"hold,omitempty"`
	HoldDetail string `json:"holdDetail,omitempty"`
	Ahead      int    `json:"ahead,omitempty"`
	// Remedy is what a person there can do to end the hold.
	Remedy   Action    `json:"remedy,omitempty"`
	Reason   Reason    `json:"reason,omitempty"`
	Detail   string    `json:"detail,omitempty"`
	Delivery *Delivery `json:"delivery,omitempty"`
	Turn     *Turn     `json:"turn,omitempty"`
}

// Ack answers a Report.
type Ack struct {
	ID  string `json:"id"`
	Rev int    `json:"rev"`
	// Expires replaces that of the Offer. It is absent once the sender has given up.
	Expires time.Time `json:"expires,omitzero"`
}
