package agent

import (
	"strings"

	"wilco/server/internal/core/evidence"
)

// historySpec has patterns for the rows that begin the entries of a conversation.
// The match of Prompt and of Queued is the marker, which the text follows.
type historySpec struct {
	Prompt pattern `toml:"prompt"`
	// Queued begins a prompt in the agent's own queue: below Heading, or where there is none, in faint text.
	Queued  pattern `toml:"queued"`
	Heading pattern `toml:"heading"`
	// Unlisted captures the number of queued prompts that are left out of the list.
	Unlisted pattern `toml:"unlisted"`
	// Badge follows a prompt that is drawn like any other, but is still queued.
	Badge pattern `toml:"badge"`
	// Note follows the queue, and so shows that there is one where nothing is faint.
	Note pattern `toml:"note"`
	// Reply begins output of the model, unless Chrome matches as well.
	Reply  pattern `toml:"reply"`
	Chrome pattern `toml:"chrome"`
	// Stop ends a turn early, so that later output is no answer to the prompts before it.
	Stop pattern `toml:"stop"`
	// Decoration matches what is left out of every row first, such as a scroll bar.
	Decoration pattern `toml:"decoration"`
}

// history is what the screen shows of the conversation.
type history struct {
	mentions []evidence.Mention
	queued   int
	// whole reports that what precedes the queue is in view, and so all of the queue.
	whole bool
}

// headerRows is as far as a header can wrap.
const headerRows = 8

// read goes through the rows above end.
func (h *historySpec) read(f *frame, end int) history {
	var past history
	rows := h.undecorated(f.rows[:end])
	unanswered := 0 // the first mention that a reply would be for
	unbadged := 0   // the first mention that a badge would be for
	inQueue, badged := !h.Heading.given(), false
	mention := func(y int, marker pattern, m evidence.Mention) {
		var ok bool
		if m.ID, ok = headerAt(rows[y:], marker); ok {
			past.mentions = append(past.mentions, m)
		}
	}
	for y, row := range rows {
		if h.Heading.given() && row != "" && row[0] != ' ' {
			inQueue = false
		}
		switch {
		case row == "":
		case h.Heading.matches(row):
			inQueue = true
		case past.queued > 0 && h.Unlisted.matches(row):
			past.queued += h.Unlisted.number(row)
		case h.Badge.matches(row):
			for ; unbadged < len(past.mentions); unbadged++ {
				past.mentions[unbadged].Position, past.mentions[unbadged].Ahead = evidence.InBacklog, past.queued
			}
			past.queued, badged = past.queued+1, true
		case inQueue && h.Queued.matches(row) && !h.Chrome.matches(row) && (h.Heading.given() || faintAfter(f, y, h.Queued)):
			mention(y, h.Queued, evidence.Mention{Position: evidence.InBacklog, Ahead: past.queued})
			past.queued++
		case h.Prompt.matches(row):
			unbadged = len(past.mentions)
			mention(y, h.Prompt, evidence.Mention{Position: evidence.InHistory})
			past.whole = past.whole || past.queued == 0
		case past.queued == 0 && h.Note.matches(row):
			past.queued, past.whole = 1, false
		case h.Stop.matches(row):
			unanswered = len(past.mentions)
		case h.Reply.matches(row) && !h.Chrome.matches(row):
			for ; unanswered < len(past.mentions); unanswered++ {
				if m := &past.mentions[unanswered]; m.Position == evidence.InHistory {
					m.Position = evidence.Answered
				}
			}
			past.whole = past.whole || past.queued == 0
		}
	}
	// One badge may stand for several prompts, and others may have scrolled away.
	past.whole = past.whole && h.Queued.given() && !badged
	return past
}

func (h *historySpec) undecorated(rows []string) []string {
	if !h.Decoration.given() {
		return rows
	}
	bare := make([]string, len(rows))
	for y, row := range rows {
		bare[y] = h.Decoration.re.ReplaceAllString(row, "")
	}
	return bare
}

// faintAfter reports that the text after a row's marker is faint.
func faintAfter(f *frame, y int, marker pattern) bool {
	cells := f.Row(y)
	width := len([]rune(marker.re.FindString(f.rows[y])))
	faints, plains := shades(cells[min(width, len(cells)):], faint)
	return faints > 0 && plains == 0
}

// headerAt returns the id of the message whose header follows the marker of the first row.
func headerAt(rows []string, marker pattern) (id string, ok bool) {
	start := marker.re.FindStringIndex(rows[0])[1]
	if !strings.HasPrefix(strings.TrimSpace(rows[0][start:]), evidence.Tag[:1]) {
		return "", false
	}
	end := 1
	for end < min(headerRows, len(rows)) && strings.HasPrefix(rows[end], " ") {
		end++
	}
	return evidence.HeaderID(strings.Join(rows[:end], "\n")[start:])
}
