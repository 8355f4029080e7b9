package stub

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// stream writes the answer to request n. A write that fails needs no handling:
// the agent has hung up, and the request's context says so.
type stream struct {
	w http.ResponseWriter
	n int
	// fixed replaces the opening words, for a side request that expects a certain form.
	fixed string
}

// opening makes each answer unlike any other, so that a place in a conversation can be told.
func (s *stream) opening() string {
	if s.fixed != "" {
		return s.fixed
	}
	return fmt.Sprintf("stub reply %d.", s.n)
}

func (s *stream) id(prefix string) string { return fmt.Sprintf("%s_%d", prefix, s.n) }

func (s *stream) plain(status int, body object) {
	s.w.Header().Set("Content-Type", "application/json")
	s.w.WriteHeader(status)
	fmt.Fprint(s.w, encode(body))
}

// UsageLimit is the Status of a [Reply] which says that the account has run out for some hours.
const UsageLimit = -1

// refuseForHours has the fields by which a vendor tells a usage limit from a passing 429.
func (s *stream) refuseForHours(api dialect) {
	fault := object{"type": "usage_limit_reached", "message": "stub usage limit reached"}
	switch api.(type) {
	case *anthropic:
		s.w.Header().Set("X-Should-Retry", "false")
	case *chat:
		s.w.Header().Set("X-Should-Retry", "false")
		s.w.Header().Set("Retry-After", "10800")
	case *gemini:
		fault["code"] = http.StatusTooManyRequests
		fault["details"] = []object{{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}}}}
	}
	s.plain(http.StatusTooManyRequests, object{"type": "error", "error": fault})
}

func (s *stream) refuse(api dialect, status int) {
	kind := "api_error"
	switch status {
	case UsageLimit:
		s.refuseForHours(api)
		return
	case http.StatusBadRequest:
		kind = "invalid_request_error"
	case http.StatusTooManyRequests:
		kind = "rate_limit_error"
	}
	s.plain(status, object{"type": "error", "error": object{"type": kind, "code": status, "message": fmt.Sprint("stub error ", status)}})
}

func (s *stream) event(kind string, fields object) {
	fields["type"] = kind
	s.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", kind, encode(fields))
	_ = http.NewResponseController(s.w).Flush()
}

// data writes an event that has no name.
func (s *stream) data(text string) {
	s.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(s.w, "data: %s\n\n", text)
	_ = http.NewResponseController(s.w).Flush()
}

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// texts reads content that is a string or a list of blocks.
func texts(role role, content gjson.Result) (items []item) {
	if content.Type == gjson.String {
		return []item{{role: role, text: content.Str}}
	}
	for _, text := range content.Get("#.text").Array() {
		items = append(items, item{role: role, text: text.Str})
	}
	return items
}

// questions spells a call's, each with what one agent's tool wants besides.
func questions(call Call, own func(Question) object) object {
	var all []object
	for _, q := range call.Questions {
		var options []object
		for _, label := range q.Options {
			options = append(options, object{"label": label, "description": "one way to go"})
		}
		spelt := own(q)
		spelt["question"], spelt["header"], spelt["options"] = q.Text, q.Topic, options
		all = append(all, spelt)
	}
	return object{"questions": all}
}

func multiSelect(q Question) object { return object{"multiSelect": q.Several} }

const stubTitle = `{"title":"Stub title"}`
