package evidence

import (
	"slices"
	"testing"
)

func TestHeaderID(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"plain", "[Wilco MSG] from: builder id: m7k2q9\nbody", "m7k2q9"},
		{"a notice", "[Wilco MSG] still held from: wilco id: m7k2q9", "m7k2q9"},
		{"wrapped by a narrow screen", "  [Wilco\n  MSG] from: buil\n  der id:\n  m7k2q9", "m7k2q9"},
		{"a sender in another script", "[Wilco MSG] from: 設計/レビュー id: m7k2q9", "m7k2q9"},
		{"an id in the body", "[Wilco MSG] from: a id: m11111\nsee id: m22222", "m11111"},
		{"cut off before its id", "[Wilco MSG] from: a…\n[Wilco MSG] from: b id: m22222", ""},
		{"cut off within its id", "[Wilco MSG] from: a id: m7k", ""},
		{"after other text", "I got [Wilco MSG] from: a id: m7k2q9", ""},
	} {
		if got, ok := HeaderID(test.text); got != test.want || ok != (test.want != "") {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, ok, test.want)
		}
	}
}

func TestHeadersInOnePrompt(t *testing.T) {
	const first, second = "[Wilco MSG] from: a id: m11111\n", "[Wilco MSG] from: a id: m22222\n"
	for _, test := range []struct {
		name, text string
		want       []string
	}{
		{"joined by the agent", first + "one\n\n" + second + "two", []string{"m11111", "m22222"}},
		{"after a person's words", "also: " + first + "one", []string{"m11111"}},
		{"quoted in a line", first + "you said " + second, []string{"m11111"}},
		{"quoted as a line", first + "> " + second, []string{"m11111"}},
	} {
		var got []string
		for id := range headers(test.text) {
			got = append(got, id)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestSquashIgnoresOnlyWhatAComposerChanges(t *testing.T) {
	for _, test := range []struct {
		sent, shown string
		same        bool
	}{
		{"one\ttwo three", "one    two\n  three", true},
		{"caf\u00e9", "cafe\u0301", true},
		{"zero\u200bwidth", "zerowidth", true},
		{"ok 👍🏽 👩‍💻done", "ok 👍 👩done", true},
		{"rm -r a", "rm -r b", false},
		{"Stop", "stop", false},
		{"日本語", "日本", false},
	} {
		if same := squash(test.sent) == squash(test.shown); same != test.same {
			t.Errorf("%q and %q: same is %v", test.sent, test.shown, same)
		}
	}
}
