package stub

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Request is one call to a model, reduced to what the model had not heard before.
type Request struct {
	// N counts a model's requests from 1.
	N int `json:"n"`
	// Model is the one that was asked for, where the request's body says.
	Model string `json:"model"`
	// Turn is false for titles, suggestions and the like, which prove nothing.
	Turn bool `json:"turn"`
	// Prompts are the new texts of the user, with whatever the agent adds to them.
	Prompts []string `json:"prompts"`
	// Results are the new results of tools.
	Results []string `json:"results"`
	// Resumes reports that the request carries an earlier answer of the model's.
	Resumes bool `json:"resumes"`
	// After is the last such answer.
	After  string    `json:"after"`
	At     time.Time `json:"at"`
	Ending Ending    `json:"ending"`
	// EndedAt is no later than the agent can have known of the ending.
	EndedAt time.Time `json:"endedAt,omitzero"`
}

// Ending is what became of a request. It is empty while the request is open.
type Ending string

// The endings.
const (
	Answered Ending = "answered"
	Refused  Ending = "refused"
	// Abandoned means that the agent hung up, as it does on an interrupt.
	Abandoned Ending = "abandoned"
)

// Text is everything new in the request.
func (r Request) Text() string { return strings.Join(slices.Concat(r.Prompts, r.Results), "\n") }

// attachment matches the text that Gemini CLI or Qwen Code puts before a resource.
var attachment = regexp.MustCompile(`^\n(Content from @\S+:|--- Content from MCP resource .* ---)\n$`)

// Attached joins the resources that the agent has attached to the prompts.
func (r Request) Attached() (text string) {
	for i := 1; i < len(r.Prompts); i++ {
		if attachment.MatchString(r.Prompts[i-1]) {
			text += r.Prompts[i]
		}
	}
	return text
}

// An item is one text of a conversation.
type item struct {
	role role
	text string
	// note marks a text that the agent has added by itself, and does not wrap as such.
	note bool
}

// same ignores the line break that Claude Code adds to a prompt when another follows it unanswered.
func (it item) same(other item) bool {
	return it.role == other.role && strings.TrimSpace(it.text) == strings.TrimSpace(other.text)
}

type role int

const (
	user role = iota
	tool
	assistant
)

// Model is the model of one agent, and the log of what it heard.
type Model struct {
	mu       sync.Mutex
	changed  chan struct{}
	requests []Request
	gates    []*Gate
	// last is the tail of the latest turn request, and lastN its number.
	last  []item
	lastN int
	// refusal is the HTTP status that the latest turn request was refused with, if it was.
	refusal int
}

// Requests returns the log.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Heard counts the times that the model newly heard text, whole, in a turn.
func (m *Model) Heard(text string) (times int) {
	for _, r := range m.Requests() {
		if r.Turn {
			times += strings.Count(r.Text(), text)
		}
	}
	return times
}

// Await returns the first request that matches, once there is one.
func (m *Model) Await(ctx context.Context, match func(Request) bool) (Request, error) {
	for {
		m.mu.Lock()
		requests, changed := slices.Clone(m.requests), m.changed
		m.mu.Unlock()
		if i := slices.IndexFunc(requests, match); i >= 0 {
			return requests[i], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Request{}, ctx.Err()
		}
	}
}

// hear logs a request, and returns the gate that was waiting for it, if any.
func (m *Model) hear(name string, conversation []item, turn bool) (Request, *Gate) {
	m.mu.Lock()
	defer m.mu.Unlock()
	heard, refusal := tail(conversation), m.refusal
	request := Request{N: len(m.requests) + 1, Model: name, Turn: turn, At: time.Now(), Resumes: len(heard) > 0 && heard[0].role == assistant}
	if request.Resumes {
		request.After = heard[0].text
	}
	if turn {
		news := m.news(heard)
		m.last, m.lastN, m.refusal = heard, request.N, 0
		heard = news
	}
	for _, it := range heard {
		switch it.role {
		case user:
			request.Prompts = append(request.Prompts, it.text)
		case tool:
			request.Results = append(request.Results, it.text)
		}
	}
	m.requests = append(m.requests, request)
	m.signal()
	gate := m.takeGate(request)
	if retry := turn && refusal != 0 && len(withoutAgentsOwn(heard)) == 0; retry && gate == nil {
		gate = newGate(nil)
		gate.Open(Reply{Status: refusal})
	}
	return request, gate
}

// tail is the model's own last output and all that follows it.
func tail(conversation []item) []item {
	for i, it := range slices.Backward(conversation) {
		if it.role == assistant {
			return conversation[i:]
		}
	}
	return conversation
}

// news is heard, without what the last request carried already. An agent retries
// after a refusal, perhaps with other notes of its own, and keeps an unanswered
// prompt in its history; any other repeat is a second copy, and counts as one.
func (m *Model) news(heard []item) []item {
	before, now := withoutAgentsOwn(m.last), withoutAgentsOwn(heard)
	n := len(before)
	if n == 0 || n > len(now) || !slices.EqualFunc(before, now[:n], item.same) || n == len(now) && m.refusal == 0 {
		return heard
	}
	news := slices.Clone(heard)
	for _, old := range m.last {
		if i := slices.IndexFunc(news, old.same); i >= 0 {
			news = slices.Delete(news, i, i+1)
		}
	}
	return news
}

func withoutAgentsOwn(items []item) []item {
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool { return it.note || agentsOwn.MatchString(it.text) })
}

// refuse is called before the agent is told, because its retry can come at once.
func (m *Model) refuse(n, status int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n == m.lastN {
		m.refusal = status
	}
}

func (m *Model) finish(n int, ending Ending, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests[n-1].Ending, m.requests[n-1].EndedAt = ending, at
	m.signal()
}

func (m *Model) signal() {
	close(m.changed)
	m.changed = make(chan struct{})
}
