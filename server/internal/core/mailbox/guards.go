package mailbox

import (
	"math"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
)

// send is one use of a pane's budget for a target.
type send struct {
	to      core.Party
	cause   string
	forTask bool
	at      time.Time
}

// chain is the run of agent-to-agent messages that last reached a pane.
type chain struct {
	hops int
	at   time.Time
	// worked reports that the agent has since used a tool that is not Wilco's.
	worked bool
}

// Duplicate returns an earlier copy of a new message that is still on its way, or nil.
func (b *Mailbox) Duplicate(m *Message) *Message {
	return b.first(func(earlier *Message) bool {
		return earlier.OnItsWay() && earlier.SameText(m) && earlier.From.Is(m.From) && earlier.To.Is(m.To)
	})
}

// SameText ignores white space at the ends, such as the line end that a pipe adds.
func (m *Message) SameText(other *Message) bool {
	return strings.TrimSpace(m.Body) == strings.TrimSpace(other.Body)
}

// Check holds a new message to the limits and the rate. One that is owed is never refused,
// since that would undo what it follows from.
func (b *Mailbox) Check(now time.Time, settings *config.Settings, m *Message) error {
	limits, guards := settings.Limits, settings.Guards
	free := b.freeAt(now, guards, m)
	switch {
	case m.Owed():
	case strings.TrimSpace(m.Body) == "":
		return core.Invalid("The message is empty. Give it some text.")
	case len(m.Body) > limits.BodyBytes:
		return core.OverLimit("The message is %d bytes, over the limit of %d (limits.body_bytes). Put the text in a file and send its path.", len(m.Body), limits.BodyBytes)
	case b.count(func(other *Message) bool { return other.Pending() && other.To.Is(m.To) }) >= limits.PendingPerTarget:
		return core.OverLimit("%s already has %d messages waiting, which is the limit (limits.pending_per_target). Wait, or withdraw some.", m.To.Name, limits.PendingPerTarget)
	case !free.IsZero() && m.ForTask:
		return protocol.Errorf(protocol.CodeRateLimited, "%s has handed %s %d tasks in %s, which is the limit (guards.rate_tasks). Retry in %.0f s.",
			m.From.Name, m.To.Name, guards.RateTasks, core.Spoken(guards.RateWindow.Duration), math.Ceil(free.Sub(now).Seconds()))
	case !free.IsZero():
		return protocol.Errorf(protocol.CodeRateLimited, "%s has sent %s %d messages in %s, which is the limit (guards.rate_messages). Retry in %.0f s, with everything in one message.",
			m.From.Name, m.To.Name, guards.RateMessages, core.Spoken(guards.RateWindow.Duration), math.Ceil(free.Sub(now).Seconds()))
	}
	return nil
}

// freeAt returns when the cause of a message may next send to its target; zero for now.
func (b *Mailbox) freeAt(now time.Time, guards config.Guards, m *Message) time.Time {
	spent := slices.DeleteFunc(slices.Clone(b.sends), func(s send) bool {
		return s.cause != m.Cause || s.forTask != m.ForTask || !s.to.Is(m.To) || now.Sub(s.at) >= guards.RateWindow.Duration
	})
	budget := guards.RateMessages
	if m.ForTask {
		budget = guards.RateTasks
	}
	if len(spent) < budget {
		return time.Time{}
	}
	return spent[len(spent)-budget].at.Add(guards.RateWindow.Duration)
}

// Count puts a new message on the budget of the pane that caused it. Over the rate, one that is owed gets a time to wait for.
func (b *Mailbox) Count(guards config.Guards, m *Message) {
	if m.Cause == "" {
		return
	}
	at := m.CreatedAt
	if free := b.freeAt(at, guards, m); m.Owed() && !free.IsZero() {
		at, m.NotBefore = free, free
		m.Mark(Unsaved)
	}
	b.sends = append(b.sends, send{m.To, m.Cause, m.ForTask, at})
}

// Counting forgets the sends that no longer count, and reports whether any do.
func (b *Mailbox) Counting(clock *core.Clock, guards config.Guards) bool {
	b.sends = slices.DeleteFunc(b.sends, func(s send) bool { return !clock.Before(s.at.Add(guards.RateWindow.Duration)) })
	return len(b.sends) > 0
}

// Reached notes that a message has reached this mailbox's agent, whose next one continues its chain.
func (b *Mailbox) Reached(now time.Time, m *Message) {
	if m.Notice == "" || m.Cause != "" {
		b.chain = chain{hops: m.Hops, at: now}
	}
}

// BreakChain is for a key of the person's.
func (b *Mailbox) BreakChain() { b.chain = chain{} }

// Worked notes that this mailbox's agent has used a tool, and reports whether that is news.
func (b *Mailbox) Worked() (news bool) {
	news, b.chain.worked = !b.chain.worked, true
	return news
}

// Hops returns the count for a message that this mailbox's agent sends. It continues the chain
// if it follows too soon, or with no work in between as far as the agent's records can tell.
func (b *Mailbox) Hops(sent time.Time, guards config.Guards, recordsTools bool) int {
	if sent.Sub(b.chain.at) <= guards.LoopGap.Duration || recordsTools && !b.chain.worked {
		return b.chain.hops + 1
	}
	return 1
}
