package agent

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/prompt"
	"wilco/server/internal/lazy"
)

// dialogRule is a dialog that keys answer, as it stands before any key.
type dialogRule struct {
	Kind protocol.PromptKind `toml:"kind"`
	// Screen is matched against the words on the screen, with one space between them and no borders.
	Screen pattern `toml:"screen"`
	// When has to hold of the call that it is about.
	When conditions `toml:"when"`
	// Subjects are matched against its rows, and capture what the dialog asks about where all of that is in view.
	Subjects []pattern `toml:"subjects"`

	Allow    script `toml:"allow"`
	Deny     script `toml:"deny"`
	DenyWith script `toml:"deny_with"`
	// Field is matched like Screen, and has to hold before a text is pasted. An Enter after it could otherwise pick an option.
	Field pattern `toml:"field"`
	// Others matches the labels of further numbered options that are worth offering.
	Others pattern `toml:"others"`

	// For each part of a question: one of Pick and Write, or Toggle for each option and then Done. Review follows several parts.
	Pick   script `toml:"pick"`
	Write  script `toml:"write"`
	Toggle script `toml:"toggle"`
	Done   script `toml:"done"`
	Review script `toml:"review"`
}

// A script is keys, and these words.
type script []string

const (
	// byNumber is the option's number, and byArrows the arrows that lead to it. For a text, that is the option after the last.
	byNumber, byArrows = "NUMBER", "ARROWS"
	// toTop is the arrows that lead back to the first option.
	toTop = "TOP"
	// lastNumber is that of the last option on the screen.
	lastNumber = "LAST"
	pasteText  = "TEXT"
)

func (r dialogRule) check() error {
	if asks := r.Kind == protocol.PromptQuestion; !r.Screen.given() || asks && r.Pick == nil || !asks && (r.Allow == nil || r.Deny == nil) {
		return errors.New("needs a screen, and pick for a question or else allow and deny")
	}
	if slices.ContainsFunc(r.Subjects, func(p pattern) bool { return p.re.NumSubexp() != 1 }) {
		return errors.New("needs one group in each of its subjects")
	}
	if r.DenyWith != nil && !r.Field.given() {
		return errors.New("needs a field for deny_with")
	}
	keys := slices.DeleteFunc(slices.Concat(r.Allow, r.Deny, r.DenyWith, r.Pick, r.Write, r.Toggle, r.Done, r.Review), func(key string) bool {
		return slices.Contains([]string{byNumber, byArrows, toTop, lastNumber, pasteText}, key)
	})
	return cmp.Or(checkKind(r.Kind), checkKeys(keys))
}

// Asks returns the prompt on the screen of a blocked agent. It has options only if one of the calls is sure to be what it is about.
func (p *Profile) Asks(s *screen.Screen, dialog evidence.Dialog, calls Calls) *Asking {
	f, kind, subject := newFrame(s, ""), kindOf(dialog), ""
	words, byKeys := wordsOf(f.text), false
	for i := range p.spec.Dialogs {
		rule := &p.spec.Dialogs[i]
		if !rule.Screen.matches(words) {
			continue
		}
		kind, subject, byKeys = rule.Kind, rule.subject(f.text), true
		if call := calls.about(rule.Kind, subject); call != nil && rule.When.all(call.record) {
			if a := rule.asking(call, f); a != nil {
				a.ByKeys, a.TakesText = true, rule.Field.admits(words)
				return a
			}
		}
	}
	part := prompt.Part{Title: string(dialog), Text: wordsOf(subject)}
	return &Asking{Prompt: prompt.Prompt{Kind: kind, Parts: []prompt.Part{part}}, Key: part.Title + "\n" + part.Text, ByKeys: byKeys}
}

func kindOf(dialog evidence.Dialog) protocol.PromptKind {
	switch {
	case dialog == evidence.Permission:
		return protocol.PromptPermission
	case strings.HasSuffix(string(dialog), string(evidence.Question)):
		return protocol.PromptQuestion
	}
	return protocol.PromptOther
}

// wordsOf leaves out the characters of borders and scroll bars.
func wordsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || '─' <= r && r <= '▟' }), " ")
}

// shortened matches the signs with which a dialog leaves something out.
var shortened = lazy.Regexp(`…|\.\.\. .*hidden`)

func (r *dialogRule) subject(rows string) string {
	for _, p := range r.Subjects {
		if found := p.last(rows); found != "" && !shortened().MatchString(found) {
			return found
		}
	}
	return ""
}

// about returns the one call that a dialog can be about, or nil. With no subject in view, a subagent's would look the same.
func (calls Calls) about(kind protocol.PromptKind, subject string) *Call {
	fitting := slices.DeleteFunc(slices.Clone(calls.open), func(c *Call) bool {
		return c.rule.Kind != kind || subject != "" && !c.has(subject)
	})
	if len(fitting) != 1 || subject == "" && calls.delegated && kind == protocol.PromptPermission {
		return nil
	}
	return fitting[0]
}

// has ignores white space, since a dialog wraps its rows anywhere. Where it breaks a long word, it may also lose a few letters.
func (c *Call) has(subject string) bool {
	const lostAtBreak = 4
	bare := func(text string) string {
		if text = strings.ReplaceAll(wordsOf(text), " ", ""); c.rule.Trim.given() {
			return c.rule.Trim.re.ReplaceAllString(text, "")
		}
		return text
	}
	rest, slack := bare(c.record.get(cmp.Or(c.rule.Subject, c.rule.Of))), 0
	for row := range strings.Lines(subject) {
		row = bare(row)
		at := strings.Index(rest, row)
		if at < 0 || at > slack {
			return false
		}
		rest, slack = rest[at+len(row):], lostAtBreak
	}
	return rest == ""
}

// asking is nil if some part of the call cannot be answered by the rule's keys.
func (r *dialogRule) asking(call *Call, f *frame) *Asking {
	const digits = 9
	if call.parts == nil {
		return nil
	}
	a := call.asking()
	if a.dialog = r; a.Kind == protocol.PromptQuestion {
		for i, part := range a.Parts {
			if part.Several && r.Toggle == nil || len(part.Options) >= digits && slices.Contains(r.Pick, byNumber) {
				return nil
			}
			a.Parts[i].FreeText = r.Write != nil && !part.Several
		}
		return a
	}
	part := &a.Parts[0]
	part.Options = []protocol.Option{{ID: protocol.Allow, Label: "Allow"}, {ID: protocol.Deny, Label: "Deny"}}
	part.FreeText, a.scripts = r.DenyWith != nil, []script{r.Allow, r.Deny}
	options := numbered(f)
	for i, option := range options {
		// The end of the last label may not be in view.
		if a.last = option.ID; i < len(options)-1 && r.Others.matches(option.Label) && !shortened().MatchString(option.Label) {
			part.Options, a.scripts = append(part.Options, option), append(a.scripts, script{option.ID})
		}
	}
	return a
}

var numberedRow = lazy.Regexp(`^[^\pL\pN]*(\d)\. (.*)`)

// numbered reads the last list on the screen.
func numbered(f *frame) (options []protocol.Option) {
	for _, row := range f.rows {
		row = wordsOf(row)
		switch found, n := numberedRow().FindStringSubmatch(row), len(options); {
		case found != nil && n > 0 && found[1][0] == options[n-1].ID[0]+1:
			options = append(options, protocol.Option{ID: found[1], Label: found[2]})
		case found != nil:
			options = []protocol.Option{{ID: found[1], Label: found[2]}}
		case n > 0 && row != "":
			options[n-1].Label += " " + row
		}
	}
	return options
}

func (a *Asking) moves(answers []prompt.Answer) []prompt.Move {
	rule, p := a.dialog, player{text: answers[0].Text, last: a.last}
	switch {
	case a.Kind == protocol.PromptQuestion:
	case p.text != "":
		return p.play(rule.DenyWith, 0).moves
	default:
		return p.play(a.scripts[answers[0].Options[0]], 0).moves
	}
	for i, answer := range answers {
		switch p.cursor, p.text = a.call.presets[i], answer.Text; {
		case answer.Text != "":
			p.play(rule.Write, len(a.Parts[i].Options))
		case a.Parts[i].Several:
			for _, option := range answer.Options {
				p.play(rule.Toggle, option)
			}
			p.play(rule.Done, 0)
		default:
			p.play(rule.Pick, answer.Options[0])
		}
	}
	if len(answers) > 1 {
		p.play(rule.Review, 0)
	}
	return p.moves
}

// A player turns scripts into moves, and keeps track of the option that has the cursor.
type player struct {
	moves      []prompt.Move
	cursor     int
	text, last string
}

func (p *player) play(s script, option int) *player {
	for _, word := range s {
		switch word {
		case byNumber:
			p.moves, p.cursor = append(p.moves, prompt.Move{Key: strconv.Itoa(option + 1)}), option
		case byArrows:
			p.arrows(option)
		case lastNumber:
			p.moves = append(p.moves, prompt.Move{Key: p.last})
		case toTop:
			p.arrows(0)
		case pasteText:
			p.moves = append(p.moves, prompt.Move{Paste: p.text})
		default:
			p.moves = append(p.moves, prompt.Move{Key: word})
		}
	}
	return p
}

func (p *player) arrows(to int) {
	for ; p.cursor < to; p.cursor++ {
		p.moves = append(p.moves, prompt.Move{Key: "down"})
	}
	for ; p.cursor > to; p.cursor-- {
		p.moves = append(p.moves, prompt.Move{Key: "up"})
	}
}
