// Package stub is a model server that real agent CLIs accept, and the judge of
// what they were told: a text has reached an agent when its model has heard it.
//
// It is for tests only, and must not know Wilco.
package stub

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Server speaks the Anthropic Messages, OpenAI Responses, Chat Completions and Gemini APIs.
// The part of an API key before its first dot picks the [Model]. The zero value is ready.
type Server struct {
	mu     sync.Mutex
	models map[string]*Model
}

// Model returns the model of that name, making it on first use.
func (s *Server) Model(name string) *Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.models == nil {
		s.models = map[string]*Model{}
	}
	if s.models[name] == nil {
		s.models[name] = &Model{changed: make(chan struct{})}
	}
	return s.models[name]
}

// A dialect is one vendor's API.
type dialect interface {
	// read returns the conversation in a request, and whether it is the agent's
	// own loop rather than a title, a suggestion or the like.
	read(body gjson.Result) (conversation []item, turn bool)
	begin()
	say(text string)
	end(Reply)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	out := &stream{w: w}
	var api dialect
	// Gemini's paths are a model, a colon and a method.
	switch path := r.URL.Path; path[strings.LastIndex(path, ":")+1:] {
	case "/v1/messages":
		api = &anthropic{stream: out}
	case "/v1/responses":
		api = &openAI{stream: out}
	case "/v1/chat/completions":
		api = &chat{stream: out}
	case "streamGenerateContent":
		api = &gemini{stream: out, streaming: true}
	case "generateContent":
		api = &gemini{stream: out}
	case "/v1/messages/count_tokens", "countTokens":
		out.plain(http.StatusOK, object{"input_tokens": 10, "totalTokens": 10})
		return
	default:
		out.plain(http.StatusNotFound, object{})
		return
	}
	key := cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	name, _, _ := strings.Cut(key, ".")
	model := s.Model(name)

	body := gjson.ParseBytes(raw)
	conversation, turn := api.read(body)
	request, gate := model.hear(body.Get("model").Str, conversation, turn)
	out.n = request.N
	if gate == nil {
		gate = steer(r.Context(), request)
	}
	ending, at := model.answer(r, api, out, gate)
	model.finish(request.N, ending, at)
}

// answer plays what comes through the gate to the agent.
func (m *Model) answer(r *http.Request, api dialect, out *stream, gate *Gate) (Ending, time.Time) {
	begin := sync.OnceFunc(func() {
		api.begin()
		api.say(out.opening())
	})
	for {
		select {
		case <-r.Context().Done():
			return Abandoned, time.Now()
		case step := <-gate.steps:
			now := time.Now()
			if step.Status != 0 {
				m.refuse(out.n, step.Status)
				out.refuse(api, step.Status)
				return Refused, now
			}
			begin()
			if step.Text != "" {
				api.say(" " + step.Text)
			}
			if step.last {
				api.end(step.Reply)
				return Answered, now
			}
		}
	}
}
