package stub

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// ask posts a conversation such as "hello|=stub reply 1.|again", where "=" marks the model's own words.
func ask(ctx context.Context, s *Server, path, conversation string, side bool) string {
	var messages, contents []object
	for text := range strings.SplitSeq(conversation, "|") {
		role := "user"
		if own, ok := strings.CutPrefix(text, "="); ok {
			role, text = "assistant", own
		} else if note, ok := strings.CutPrefix(text, "system: "); ok {
			role, text = "system", note
		}
		messages = append(messages, object{"role": role, "content": []object{{"type": "text", "text": text}}})
		contents = append(contents, object{"role": strings.Replace(role, "assistant", "model", 1), "parts": []object{{"text": text}}})
	}
	asker := object{"name": "ask_user"}
	tools := []object{{"function": asker, "functionDeclarations": []object{asker}}}
	body := object{"messages": messages, "input": messages, "contents": contents, "tools": tools, "stream": true}
	if side {
		body["tools"], body["text"] = nil, object{"format": object{}}
	}
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(encode(body)))
	r.Header.Set("Authorization", "Bearer pane.000")
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w.Body.String()
}

var paths = []string{"/v1/messages", "/v1/responses", "/v1/chat/completions", "/v1beta/models/m:streamGenerateContent"}

func TestHeard(t *testing.T) {
	for _, tt := range []struct {
		name     string
		requests []string
		want     int
	}{
		{"history is not news", []string{"hello", "hello|=1|bye"}, 1},
		{"a copy in a later turn", []string{"hello", "hello|=1|hello"}, 2},
		{"two copies in one prompt", []string{"hello hello"}, 2},
		{"a copy queued behind an unanswered one", []string{"hello", "hello|hello"}, 2},
		{"the same prompt submitted again", []string{"hello", "hello"}, 2},
		{"an unanswered prompt kept as history", []string{"hello", "hello|bye"}, 1},
		{"the same, with a line break added", []string{"hello", "hello\n|bye"}, 1},
		{"retries after an error", []string{"hello ERR500", "hello ERR500"}, 1},
		{"a retry with a new note of the agent's", []string{"hello ERR400", "<system-reminder>|hello ERR400"}, 1},
		{"a second copy after an error", []string{"hello ERR400", "hello ERR400|hello"}, 2},
		{"only a part", []string{"hel"}, 0},
		{"only the model's own words", []string{"hi|=hello|bye"}, 0},
	} {
		for _, path := range paths {
			var s Server
			ask(t.Context(), &s, path, "a title for hello", true)
			for _, conversation := range tt.requests {
				ask(t.Context(), &s, path, conversation, false)
			}
			if got := s.Model("pane").Heard("hello"); got != tt.want {
				t.Errorf("%s, %s: heard %d times, want %d", tt.name, path, got, tt.want)
			}
		}
	}
}

// After a 400, Claude Code tries again with its system messages rewritten as reminders.
func TestARetryInAnotherFormIsNoRepeat(t *testing.T) {
	var s Server
	for _, conversation := range []string{"hello ERR400|system: More tools.", "<system-reminder>More tools.|hello ERR400"} {
		ask(t.Context(), &s, "/v1/messages", conversation, false)
	}
	if got := s.Model("pane").Heard("hello"); got != 1 {
		t.Errorf("heard %d times", got)
	}
}

func TestRetriesAreRefusedToo(t *testing.T) {
	var s Server
	for _, conversation := range []string{"ERR400", "ERR400", "ERR400|something else"} {
		ask(t.Context(), &s, paths[0], conversation, false)
	}
	for i, want := range []Ending{Refused, Refused, Answered} {
		if got := s.Model("pane").Requests()[i].Ending; got != want {
			t.Errorf("request %d was %s, want %s", i+1, got, want)
		}
	}
}

func TestGate(t *testing.T) {
	for _, path := range paths {
		var s Server
		model := s.Model("pane")
		model.Gate("first").Open(Reply{Text: "scripted"})
		held := model.Gate("second")
		if got := ask(t.Context(), &s, path, "first", false); !strings.Contains(got, "scripted") {
			t.Errorf("%s: the answer lacks the scripted text:\n%s", path, got)
		}

		ctx, hangUp := context.WithCancel(t.Context())
		go func() {
			_, _ = held.Reached(ctx)
			hangUp()
		}()
		if got := ask(ctx, &s, path, "second", false); got != "" {
			t.Errorf("%s: a closed gate let this through:\n%s", path, got)
		}
		if got := model.Requests()[1].Ending; got != Abandoned {
			t.Errorf("%s: the request ended %q, want %q", path, got, Abandoned)
		}
	}
}
