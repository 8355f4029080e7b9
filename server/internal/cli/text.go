package cli

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// inert shows the characters that a terminal would obey, line ends included.
func inert(text string) string {
	const controlPictures = '␀'
	return escapeActive(strings.Map(func(r rune) rune {
		if r < ' ' {
			return controlPictures + r
		}
		return r
	}, text))
}

// escapeActive writes control characters, and those that reorder a line, as JSON does.
func escapeActive(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// excerpt is the start of a text, short enough for a table's cell.
func excerpt(text string) string {
	return runewidth.Truncate(strings.Join(strings.Fields(text), " "), 40, "…")
}

// age is a duration in its largest whole unit.
func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(0, d/time.Second))
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/day)
	}
}

func clock(t time.Time) span { return faint.of(t.Local().Format(time.DateTime)) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
