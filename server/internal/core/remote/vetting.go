package remote

import (
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// What another machine says of itself is cut to so many letters: a name, and a sentence or a path.
const (
	nameLetters     = 64
	sentenceLetters = 400
)

// paneOn keeps the id that another machine gives a pane from being taken for that of one of ours.
func paneOn(machine, id string) string {
	if id == "" {
		return ""
	}
	return core.Excerpt(id, nameLetters) + "@" + machine
}

// vetted bounds the words of another machine's report that a notice would put before a model.
func vetted(machine string, r protocol.Report) protocol.Report {
	if machine == "" {
		return r
	}
	r.Pane, r.Hold, r.Reason = paneOn(machine, r.Pane), cut(r.Hold, nameLetters), cut(r.Reason, nameLetters)
	r.HoldDetail, r.Detail = cut(r.HoldDetail, sentenceLetters), cut(r.Detail, sentenceLetters)
	return r
}

// relayed returns a message's turn, cut to what the relay carries if it has to pass that.
func relayed(m *mailbox.Message) *protocol.Turn {
	if m.Turn == nil || !m.FromMachine() || len(m.Turn.Reply) <= mailbox.MaxRelayed {
		return m.Turn
	}
	turn := *m.Turn
	turn.Reply = strings.ToValidUTF8(turn.Reply[:mailbox.MaxRelayed], "") + "\n(Wilco cut the reply here. All of it is on the machine that it came from.)"
	return &turn
}

// Shared returns what other machines may know of a pane: nothing that was on its screen, and no process.
// It is applied on the way out and again on the way in.
func Shared(p protocol.Pane) protocol.Pane {
	const there = "It shows on that machine."
	shared := protocol.Pane{
		ID: cut(p.ID, nameLetters), Name: cut(p.Name, nameLetters), Agent: cut(p.Agent, nameLetters), Foreground: cut(p.Foreground, nameLetters),
		Cwd: cut(p.Cwd, sentenceLetters), Folder: cut(p.Folder, sentenceLetters), Branch: cut(p.Branch, sentenceLetters), CreatedAt: p.CreatedAt,
		Activity: cut(p.Activity, nameLetters), Detail: cut(p.Detail, nameLetters), NeedsSince: p.NeedsSince, Unread: p.Unread,
		Stuck: cut(p.Stuck, nameLetters), Waiting: p.Waiting, Lost: p.Lost, Stopped: p.Stopped,
		Delivery: protocol.Delivery{State: cut(p.Delivery.State, nameLetters), QueueDepth: p.Delivery.QueueDepth, QueueDepthAtLeast: p.Delivery.QueueDepthAtLeast},
	}
	if p.Prompt != nil {
		shared.Prompt = &protocol.Prompt{Kind: cut(p.Prompt.Kind, nameLetters), Title: there, Options: []protocol.Option{}}
	}
	if p.Error != "" {
		shared.Error = there
	}
	return shared
}

func cut[Text ~string](text Text, letters int) Text {
	if len(text) <= letters {
		return text
	}
	return Text(core.Excerpt(string(text), letters))
}
