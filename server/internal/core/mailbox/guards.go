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

// MaxRelayed bounds a body or a reply that goes to another machine, so that its packet fits the relay however it is escaped.
const MaxRelayed = 1 << 20

// send is one use of a pane's budget for a target.
type send struct {
	to      core.Party
	machine string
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
	case m.ToMachine() && len(m.Body) > MaxRelayed:
		return core.OverLimit("The message is %d bytes, over the limit of %d for another machine. Send it in parts.", len(m.Body), MaxRelayed)
	case b.count(func(other *Message) bool { return other.Pending() && other.To.Is(m.To) }) >= limits.PendingPerTarget:
		return core.OverLimit("%s already has %d messages waiting, which is the limit (limits.pending_per_target). Wait, or withdraw some.", m.To.Name, limits.PendingPerTarget)
	case m.FromMachine(): // Over the rate, it waits.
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
	freeOf := func(budget int, counts func(send) bool) time.Time {
		var ends []time.Time
		for _, s := range b.sends {
			if end := s.at.Add(guards.RateWindow.Duration); end.After(now) && s.to.Is(m.To) && counts(s) {
				ends = append(ends, end)
			}
		}
		if len(ends) < budget {
			return time.Time{}
		}
		slices.SortFunc(ends, time.Time.Compare)
		return ends[len(ends)-budget]
	}
	budget := guards.RateMessages
	if m.ForTask {
		budget = guards.RateTasks
	}
	own := freeOf(budget, func(s send) bool { return s.cause == m.Cause && s.forTask == m.ForTask })
	// A machine can make up any number of senders.
	if shared := freeOf(guards.RateMachine, func(s send) bool { return m.FromMachine() && s.machine == m.From.Machine() }); shared.After(own) {
		return shared
	}
	return own
}

// Count puts a new message on the budget of the pane that caused it. Over the rate, one that was not refused gets a time to wait for.
func (b *Mailbox) Count(guards config.Guards, m *Message) {
	if m.Cause == "" || !m.Pending() {
		return
	}
	at := m.CreatedAt
	if free := b.freeAt(at, guards, m); (m.Owed() || m.FromMachine()) && !free.IsZero() {
		at, m.NotBefore = free, free
		m.Mark(Unsaved)
	}
	b.sends = append(b.sends, send{m.To, m.From.Machine(), m.Cause, m.ForTask, at})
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
func (b *Mailbox) BreakChain() { b.chain, b.told = chain{}, nil }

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

// Told notes a message of this mailbox's agent to another machine.
func (b *Mailbox) Told(m *Message) {
	if b.told == nil {
		b.told = map[string]chain{}
	}
	b.told[m.To.Machine()] = chain{hops: m.Hops, at: m.CreatedAt}
}

// HopsFrom returns the least count for a message from another machine, whatever that claims.
func (b *Mailbox) HopsFrom(machine string, now time.Time, guards config.Guards) int {
	if last := b.told[machine]; now.Sub(last.at) <= guards.LoopGap.Duration {
		return last.hops + 1
	}
	return 1
}
