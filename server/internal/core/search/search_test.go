package search

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"wilco/protocol"
)

func words(t *testing.T, query string) Filter {
	t.Helper()
	f, err := New(protocol.SearchParams{Words: query})
	if err != nil {
		t.Fatalf("%q: %v", query, err)
	}
	return f
}

func TestWhatATextIsFoundBy(t *testing.T) {
	for _, c := range []struct{ text, by, notBy string }{
		{"Fix the login page", "LOGIN|log|page fix|login ?!|\"login\"|-login|login*", "ogin|login form|logins|login.page"},
		{"Die Straße", "STRASSE|straße|STRAẞE", "strase"},
		{"η οδός μας", "ΟΔΟΣ|οδόσ|ΟΔΌΣ", "οδοί"},
		{"İstanbul ışık", "istanbul|ISTANBUL|IŞIK", "stanbul"},
		{"cafe\u0301 naïve", "café|CAFÉ|cafe|nai\u0308ve", "ve"},
		{"Новый файл", "НОВЫЙ|фаи\u0306л", "фаил"},
		{"كَتَبَ שָׁלוֹם", "كتب|שלום", "تب"},
		{"ＡＰＩ ｻｰﾊﾞｰ ﬁle", "api|サーバー|file", "サーハ"},
		{"हिन्दी किताब", "हिन्दी|किता", "ताब|कताब|दी"},
		{"新しい設計書をサーバーAPIで読む", "設計|計書|書|api|APIで|読む 設計", "設書|計設"},
		{"ภาษาไทยง่าย", "ไทย|ง่าย", "งาย"},
		{"데이터베이스를", "베이스|\u1107\u1166이스", "스이"},
		{"done✅ 👍🏽 ❤\ufe0f 👩\u200d💻", "✅|done|👍|❤|👩\u200d💻", "👎|💻👩"},
		{"soft\u00adware one\u200btwo", "software|two", "ware"},
		{"readHTTPBody in FooTest.java", "readhttpbody|READHTTP|httpbody|body|test.java|footest.java", "ttp|body.test|java.httpbody"},
		{"max_body_size at 10.0.0.1", "body|body_size|10.0.0.1", "max_size|10.1"},
		{"C++ costs $5 in `go`, don’t", "c++|$5|go|`costs`|don't", "c+++|$6|go+"},
		{"a\x00b \xff", "b", "ab"},
	} {
		for want, queries := range map[bool]string{true: c.by, false: c.notBy} {
			for query := range strings.SplitSeq(queries, "|") {
				if words(t, query).Fits(protocol.Message{Body: c.text}) != want {
					t.Errorf("%q is found by %q: %v. Its index is %q", c.text, query, !want, Index(c.text))
				}
			}
		}
	}
}

func TestWhatComesAgainIsIndexedOnce(t *testing.T) {
	if got, want := Index(strings.Repeat("ok test.go\n", 100)), Index("ok test.go"); got != want {
		t.Errorf("got %.60q, want %q", got, want)
	}
}

func TestEveryFieldMustFit(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	m := protocol.Message{ID: "m1", From: "api/Réviseur", To: "lead", CreatedAt: at, Body: "one", Turn: &protocol.Turn{Reply: "two", Error: "three"}}
	for params, want := range map[protocol.SearchParams]bool{
		{}: true,
		{Words: "three two one", From: " API/RE\u0301VISEUR", To: "Lead", Thread: "m1", Since: at}: true,
		{Words: "one.two"}:           false,
		{From: "lead"}:               false,
		{To: "lea"}:                  false,
		{Thread: "m2"}:               false,
		{Since: at.Add(time.Second)}: false,
	} {
		if f, err := New(params); err != nil || f.Fits(m) != want {
			t.Errorf("%+v fits: %v, %v", params, !want, err)
		}
	}
}

func TestWhatCannotBeSearchedForIsRefused(t *testing.T) {
	for query, want := range map[string]string{
		`?! "*"`: "punctuation", "\u200d": "needs a letter", strings.Repeat("é", 501): "500 characters", strings.Repeat("a ", 33): "32 words",
	} {
		if _, err := New(protocol.SearchParams{Words: query}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", query, err)
		}
	}
}

func TestAnExcerptStartsNearTheMatch(t *testing.T) {
	for _, c := range []struct{ text, query, want string }{
		{"the needle\n is first", "needle", "the needle is first"},
		{"a long way before the\n\nNeedle here", "absent needle", "…the Needle here"},
		{"it is somewhere in findTheNeedle()", "needle", "…findTheNeedle()"},
		{"ＡＢＣＤＥＦ…㈱ｶﾞｶﾞ一二三四五六七八九十設計書", "設計", "…三四五六七八九十設計書"},
	} {
		if got, found := words(t, c.query).Excerpt(c.text, 8); got != c.want || !found {
			t.Errorf("%q in %q: got %q, %v", c.query, c.text, got, found)
		}
	}
	if got, found := words(t, "needle").Excerpt("only a stack of hay", 8); got != "only a stack of hay" || found {
		t.Errorf("got %q, %v", got, found)
	}
}

func FuzzATextIsFoundByItself(f *testing.F) {
	for _, seed := range []string{"readHTTPBody()", "İ\u0307 ǅ ﷺ ½", "設計\xff\u3099", `a" OR "b`, "\u0301$\u0338^"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := New(protocol.SearchParams{Words: text})
		if err != nil || filter.IsZero() {
			return
		}
		if _, found := filter.Excerpt(text, 3); !found || !filter.Fits(protocol.Message{Body: text}) {
			t.Errorf("%+v is not in %q", filter.Phrases, Index(text))
		}
		if strings.ContainsFunc(Index(text), func(r rune) bool { return r < utf8.RuneSelf && r != ' ' && kindOf(r) != letter }) {
			t.Errorf("%q has syntax", Index(text))
		}
	})
}

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for text, want := range map[string]string{
		"30m":                    "2026-03-04 09:30:00",
		" 2D ":                   "2026-03-02 10:00:00",
		"2026-01-31":             "2026-01-30 22:00:00",
		"2026-1-2 9:05":          "2026-01-02 07:05:00",
		"2026-01-31t14:00:07":    "2026-01-31 12:00:07",
		"2026-01-31T14:00:07.5Z": "2026-01-31 14:00:07",
		"2026-01-31T14:00-05:00": "2026-01-31 19:00:00",
	} {
		if got, err := ParseSince(text, now); err != nil || got.UTC().Format(time.DateTime) != want {
			t.Errorf("%q: got %v, %v", text, got.UTC(), err)
		}
	}
	for _, text := range []string{"", "2026", "-1h", "2026-02-30", "01/02/2026"} {
		if got, err := ParseSince(text, now); err == nil {
			t.Errorf("%q passes for %v", text, got)
		}
	}
}
