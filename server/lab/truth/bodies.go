package main

import (
	"fmt"
	"strings"
)

// A body is the text of a message, with § where its mark goes.
type body string

func (b body) with(mark string) string { return strings.Replace(string(b), "§", mark, 1) }

const plainBody body = "Please look at the change called § and say what you think."

// lines is a body of numbered lines, so that a missing one shows.
func lines(count int, each string) body {
	var text strings.Builder
	text.WriteString("Notes on §:")
	for i := range count {
		fmt.Fprintf(&text, each, i+1)
	}
	return body(text.String())
}

var (
	longBodies = []body{
		lines(25, " sentence %d goes on and on;"),
		lines(150, " sentence %d goes on and on."),
		lines(900, "\nrow %d of a long log, with some words to fill it out"),
	}
	manyLinedBodies = []body{
		"Review §:\n\n```diff\n@@ -1,3 +1,3 @@\n func main() {\n-\tmail(a@b.c)  \n+\tif a < b && ok {\n \n```\n\nThat is all.",
		lines(120, "\nline %d"),
		lines(2, "\n- point %d"),
	}
	nonLatinBodies = []body{
		"请检查 § 这个改动，然后告诉我你的想法。日本語のテキストも、한국어도 들어 있습니다。",
		"Проверь § и ответь. Ελέγξτε την αλλαγή. Grüße aus Köln, ça va?",
		"راجع التغيير § من فضلك. בדוק את השינוי בבקשה.",
		"कृपया § बदलाव देखें। โปรดตรวจสอบการเปลี่ยนแปลง",
		"Ship § 🚀 when ✅, cafe\u0301 👍🏽 🇯🇵 ❤️ 1️⃣ 👩‍💻done 👨‍👩‍👧",
		body("長い行 § " + strings.Repeat("全角の文字が折り返される。", 12)),
	}
	awkwardBodies = []body{
		"!echo § is no command",
		"/nosuch § is no command",
		"The path of § ends in a backslash \\",
		"About §, ask @name",
		"Good work on § :smile",
		"The price of § is in $sk",
		"See § and issue #1",
		"# § is a heading, not a note to keep",
		"? § is no request for help",
		"Quote § as \"it's\" `$(date)` <b>&amp;</b> %s {a,b} C-c Enter;",
		"1. Yes, § looks like a menu\n2. No\n❯ 1. Yes\n> esc to interrupt",
		"[Pasted text #1 +3 lines] § [Pasted Content 1200 chars] is only text",
	}
)
