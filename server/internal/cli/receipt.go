package cli

import (
	"cmp"
	"strings"
	"time"

	"wilco/protocol"
)

// badge is a message's state in a word or two. Only a running turn is green.
func badge(m protocol.Message) span {
	switch {
	case m.Turn != nil && m.Turn.Outcome == protocol.OutcomeEnded:
		return plain.of("turn ended")
	case m.Turn != nil:
		return yellow.of("turn ended: " + string(m.Turn.Outcome))
	case m.Status == protocol.StatusFailed:
		return red.of("failed: " + string(m.Reason))
	case m.Status == protocol.StatusQueued && m.Attention:
		return yellow.of("queued: " + string(m.Hold))
	case m.Status == protocol.StatusQueued:
		return cyan.of("queued: " + string(m.Hold))
	case m.Status == protocol.StatusSent && m.Delivery != nil:
		return deliveryBadge(*m.Delivery)
	default:
		return plain.of(string(m.Status))
	}
}

func deliveryBadge(d protocol.Delivery) span {
	tones := map[protocol.DeliveryState]tone{
		protocol.ReceivedAndStarted: green,
		protocol.QueuedBehind:       cyan,
		protocol.NeedsEnter:         yellow,
	}
	return tones[d.State].of(string(d.State))
}

func route(m protocol.Message) span { return plain.of(m.From + " → " + m.To) }

// receipt says where a message is and what to do about it.
func (p *printer) receipt(m protocol.Message) {
	p.line(bold.of(m.ID), route(m), badge(m))
	if m.Duplicate {
		p.linef("This is the receipt of the same message, sent earlier. Nothing new was queued.")
	}
	p.line(plain.of(m.Summary), plain.of(m.Advice))
	if commands := commandsFor(m); m.Attention && len(commands) > 0 {
		p.line(faint.of("A person can run:"), plain.of(strings.Join(commands, ", or ")))
	}
	if m.Turn != nil {
		p.section("Reply", m.Turn.Reply)
		p.section("Error", m.Turn.Error)
	}
}

func (p *printer) receipts(messages []protocol.Message) {
	for i, message := range messages {
		if i > 0 {
			p.line()
		}
		p.receipt(message)
	}
}

// record is a receipt with the message's text and all that happened to it.
func (p *printer) record(m protocol.Message) {
	p.receipt(m)
	p.section("Text", m.Body)
	p.line()
	var rows [][]span
	for _, change := range m.Timeline {
		rows = append(rows, []span{clock(change.At), plain.of(change.State), plain.of(change.Detail)})
	}
	p.table([]string{"TIME", "STATE", "DETAIL"}, rows)
}

// commandsFor spells a message's actions as command lines.
func commandsFor(m protocol.Message) []string {
	spelled := map[protocol.Action]string{
		protocol.ActionPasteAnyway:   "paste-anyway " + m.ID,
		protocol.ActionSetDraftAside: "draft aside " + m.To,
		protocol.ActionRestart:       "restart " + m.To,
		protocol.ActionShow:          "attach " + m.To,
		protocol.ActionResume:        "resume",
		protocol.ActionMarkRead:      "inbox --take",
	}
	var commands []string
	for _, action := range m.Actions {
		commands = append(commands, "`wilco "+cmp.Or(spelled[action], string(action)+" "+m.ID)+"`")
	}
	return commands
}

// roomForSummary is the narrowest terminal on which a summary fits beside a full excerpt.
const roomForSummary = 130

func (p *printer) messages(messages []protocol.Message) {
	if len(messages) == 0 {
		p.linef("No messages. Send one with `wilco send PANE TEXT`.")
		return
	}
	header := []string{"ID", "AGE", "FROM", "TO", "STATE", "TEXT", "SUMMARY"}
	if 0 < p.columns && p.columns < roomForSummary {
		header = header[:len(header)-1]
	}
	var rows [][]span
	for _, m := range messages {
		rows = append(rows, []span{
			bold.of(m.ID), faint.of(age(time.Since(m.CreatedAt))), plain.of(m.From), plain.of(m.To),
			badge(m), plain.of(excerpt(m.Body)), plain.of(m.Summary),
		}[:len(header)])
	}
	p.table(header, rows)
}
