package agent

import (
	"strings"

	"wilco/server/internal/classify"
)

// historySpec has patterns for the rows that begin the entries of a conversation.
// The match of Prompt and of Queued is the marker, which the text follows.
type historySpec struct {
	Prompt pattern `toml:"prompt"`
	// Queued begins a prompt in the agent's own queue, if its text is faint and it is below any Heading.
	Queued  pattern `toml:"queued"`
	Heading pattern `toml:"heading"`
	// Note follows the queue, and so shows that there is one where nothing is faint.
	Note pattern `toml:"note"`
	// Reply begins output of the model, unless Chrome matches as well.
	Reply  pattern `toml:"reply"`
	Chrome pattern `toml:"chrome"`
	// Stop ends a turn early, so that later output is no answer to the prompts before it.
	Stop pattern `toml:"stop"`
}

// history is what the screen shows of the conversation.
type history struct {
	mentions []classify.Mention
	queued   int
	// whole reports that what precedes the queue is in view, and so all of the queue.
	whole bool
}

// headerRows is as far as a header can wrap.
const headerRows = 8

// read goes through the rows above end.
func (h *historySpec) read(f *frame, end int) history {
	var past history
	unanswered := 0 // the first mention that a reply would be for
	inQueue := !h.Heading.given()
	mention := func(y int, marker pattern, m classify.Mention) {
		var ok bool
		if m.ID, ok = headerAt(f, y, end, marker); ok {
			past.mentions = append(past.mentions, m)
		}
	}
	for y, row := range f.rows[:end] {
		switch {
		case row == "":
		case h.Heading.matches(row):
			inQueue = true
		case inQueue && h.Queued.matches(row) && faintAfter(f, y, h.Queued):
			mention(y, h.Queued, classify.Mention{Place: classify.InBacklog, Ahead: past.queued})
			past.queued++
		case h.Prompt.matches(row):
			mention(y, h.Prompt, classify.Mention{Place: classify.InHistory})
			past.whole = past.whole || past.queued == 0
		case past.queued == 0 && h.Note.matches(row):
			past.queued, past.whole = 1, false
		case h.Stop.matches(row):
			unanswered = len(past.mentions)
		case h.Reply.matches(row) && !h.Chrome.matches(row):
			for ; unanswered < len(past.mentions); unanswered++ {
				if m := &past.mentions[unanswered]; m.Place == classify.InHistory {
					m.Place = classify.Answered
				}
			}
			past.whole = past.whole || past.queued == 0
		}
	}
	past.whole = past.whole && h.Queued.given()
	return past
}

// faintAfter reports that the text after a row's marker is faint.
func faintAfter(f *frame, y int, marker pattern) bool {
	cells := f.Row(y)
	width := len([]rune(marker.re.FindString(f.rows[y])))
	faints, plains := shades(cells[min(width, len(cells)):])
	return faints > 0 && plains == 0
}

// headerAt returns the id of the message whose header follows the marker of row y.
func headerAt(f *frame, y, end int, marker pattern) (id string, ok bool) {
	start := marker.re.FindStringIndex(f.rows[y])[1]
	if !strings.HasPrefix(strings.TrimSpace(f.rows[y][start:]), classify.Tag[:1]) {
		return "", false
	}
	last := y + 1
	for last < min(y+headerRows, end) && strings.HasPrefix(f.rows[last], " ") {
		last++
	}
	return classify.HeaderID(f.between(y, last)[len("\n")+start:])
}
