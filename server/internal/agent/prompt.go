package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"wilco/protocol"
	"wilco/server/internal/core/prompt"
)

// promptRule says what a person is asked about a call, or about the payload of a hook that waits. Its strings are paths.
type promptRule struct {
	When conditions          `toml:"when"`
	Kind protocol.PromptKind `toml:"kind"`
	// Title is plain words, which Of follows.
	Title string `toml:"title"`
	Of    string `toml:"of"`
	// The text is these values, the diff of Old and New, and the file that TextFile names with Of as ${VALUE}.
	Text     []string `toml:"text"`
	Old      string   `toml:"old"`
	New      string   `toml:"new"`
	TextFile template `toml:"text_file"`
	// Subject is what a dialog shows of it; Of, if it is not given. Trim matches what to leave out of both before they are compared.
	Subject string  `toml:"subject"`
	Trim    pattern `toml:"trim"`

	Questions questionsSpec `toml:"questions"`
}

// questionsSpec has the path of a list of parts, and the paths within one. Of each list, the first with a value counts.
type questionsSpec struct {
	List         string   `toml:"list"`
	Title        []string `toml:"title"`
	Text         []string `toml:"text"`
	Labels       []string `toml:"labels"`
	Descriptions []string `toml:"descriptions"`
	// Several holds of a part that takes more than one option, and Unknown of one whose keys are not known.
	Several conditions `toml:"several"`
	Unknown conditions `toml:"unknown"`
	// Preset is the option that the cursor starts on.
	Preset []string `toml:"preset"`
}

func (r promptRule) check() error {
	if (r.Kind == protocol.PromptQuestion) != (r.Questions.List != "") {
		return errors.New("needs questions if, and only if, its kind is question")
	}
	return checkKind(r.Kind)
}

func checkKind(kind protocol.PromptKind) error {
	return oneOf("kind", kind, protocol.PromptPermission, protocol.PromptQuestion, protocol.PromptPlan)
}

// A Call is something that an agent has written down, and may ask a person about.
type Call struct {
	id     string
	at     time.Time
	record record
	rule   *promptRule
	// parts have a question's options, but no others. They are nil if it could not be read whole.
	parts []prompt.Part
	// presets has, for each part, the option that the cursor starts on.
	presets []int
}

// readCall returns nil for a call that no prompt is about.
func (p *Profile) readCall(id string, r record, at time.Time, in scope) *Call {
	first := slices.IndexFunc(p.spec.Prompts, func(rule promptRule) bool { return rule.When.all(r) })
	if first < 0 {
		return nil
	}
	c := &Call{id: id, at: at, record: r, rule: &p.spec.Prompts[first]}
	if c.rule.Kind == protocol.PromptQuestion {
		c.readQuestions()
	} else if text := c.text(in); text != "" {
		c.parts = []prompt.Part{{Title: strings.TrimSpace(c.rule.Title + " " + r.get(c.rule.Of)), Text: text}}
	}
	return c
}

func (c *Call) text(in scope) string {
	rule, r := c.rule, c.record
	var pieces []string
	for _, path := range rule.Text {
		pieces = append(pieces, r.get(path))
	}
	if name := r.get(rule.Of); rule.New != "" {
		pieces = append(pieces, unified(name, r.get(rule.Old), r.get(rule.New)))
	} else if rule.TextFile.given() {
		if paths, _ := filepath.Glob(in.with(name).glob(rule.TextFile)); len(paths) == 1 {
			text, _ := readSmall(paths[0])
			pieces = append(pieces, string(text))
		}
	}
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), "\n")
}

// unified is the diff of two pieces of a file. Their places in it are not known, so its hunks have no line numbers.
func unified(name, before, after string) string {
	lines := func(text string) []byte {
		if text != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
			text += "\n"
		}
		return []byte(text)
	}
	var out strings.Builder
	for line := range strings.Lines(string(diff.Diff(name, lines(before), name, lines(after)))) {
		switch {
		case strings.HasPrefix(line, "@@"):
			out.WriteString("@@\n")
		case !strings.HasPrefix(line, "diff "):
			out.WriteString(line)
		}
	}
	return out.String()
}

func (c *Call) readQuestions() {
	spec := &c.rule.Questions
	for _, item := range c.record.list(spec.List) {
		q := newRecord([]byte(item.Raw))
		labels, descriptions := q.texts(spec.Labels), q.texts(spec.Descriptions)
		part := prompt.Part{Title: q.first(spec.Title), Several: spec.Several.any(q)}
		if part.Text = cmp.Or(q.first(spec.Text), part.Title); len(labels) == 0 || spec.Unknown.any(q) {
			c.parts = nil
			return
		}
		if lead := c.record.first(c.rule.Text); lead != "" && lead != part.Text {
			part.Text = lead + "\n" + part.Text
		}
		for i, label := range labels {
			part.Options = append(part.Options, protocol.Option{ID: strconv.Itoa(i + 1), Label: label})
			if len(descriptions) == len(labels) {
				part.Options[i].Description = descriptions[i]
			}
		}
		preset := q.texts(spec.Preset)
		if len(preset) > 0 && (part.Several || !slices.Contains(labels, preset[0])) {
			c.parts = nil
			return
		}
		c.parts, c.presets = append(c.parts, part), append(c.presets, max(0, slices.Index(labels, q.first(spec.Preset))))
	}
}

// first returns the first string at any of the paths, or "".
func (r record) first(paths []string) string {
	if found := r.texts(paths); len(found) > 0 {
		return found[0]
	}
	return ""
}

// Asking is a prompt, with the means to answer it.
type Asking struct {
	prompt.Prompt
	// Key is the same for as long as this is the same prompt.
	Key string
	// ByKeys reports a dialog of a kind that keys answer, even if this one has no options.
	ByKeys bool
	call   *Call
	// Either keys answer it, with a script for each option that is no question's, or replies do, one for each.
	dialog  *dialogRule
	scripts []script
	replies []replyRule
	// last is the number of the last option on the screen.
	last string
}

func (c *Call) asking() *Asking {
	a := &Asking{Prompt: prompt.Prompt{Kind: c.rule.Kind, Parts: slices.Clone(c.parts), Whole: true, AskedAt: c.at}, Key: fmt.Sprint(c.id, c.at.UnixNano()), call: c}
	for _, part := range c.parts {
		a.Key += "\n" + part.Title + "\n" + part.Text
	}
	return a
}

// Plan says how answers reach the agent, one for each part.
func (a *Asking) Plan(answers []prompt.Answer) prompt.Plan {
	if a.dialog == nil {
		return prompt.Plan{Line: a.reply(answers)}
	}
	return prompt.Plan{Moves: a.moves(answers)}
}
