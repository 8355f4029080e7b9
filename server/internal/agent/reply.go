package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/internal/core/prompt"
)

// replyRule is an option of a prompt whose hook waits for the answer. A question has one rule for all of its options.
type replyRule struct {
	Kinds []protocol.PromptKind `toml:"kinds"`
	ID    string                `toml:"id"`
	// Label is plain words, which the values at the path Of follow. Without those, the option is not offered.
	Label string `toml:"label"`
	Of    string `toml:"of"`
	// JSON is a path over [answered] that builds what the hook prints. WithText takes its place if there is a text.
	JSON     string `toml:"json"`
	WithText string `toml:"with_text"`
	// OptionsOnly marks a question that takes no answer of the person's own.
	OptionsOnly bool `toml:"options_only"`
}

func (r replyRule) check() error {
	if r.JSON == "" || len(r.Kinds) == 0 || (r.ID == "") != slices.Contains(r.Kinds, protocol.PromptQuestion) {
		return errors.New("needs kinds and json, and an id unless it is for a question")
	}
	for _, kind := range r.Kinds {
		if err := checkKind(kind); err != nil {
			return err
		}
	}
	return nil
}

// answered is what a reply is built from.
type answered struct {
	Asked json.RawMessage `json:"asked"`
	Text  string          `json:"text"`
	// Picked has the labels that were picked in each part, and ByQuestion has them joined, under the part's text.
	Picked     [][]string        `json:"picked"`
	ByQuestion map[string]string `json:"byQuestion"`
}

// Waiting reads the payload of a hook that waits for an answer. It returns nil if that is not a whole prompt.
func (p *Profile) Waiting(hook Hook) *Asking {
	call := p.readCall("", newRecord(hook.Payload), hook.At, scope{})
	if call == nil || call.parts == nil {
		return nil
	}
	a := call.asking()
	for _, reply := range p.spec.Replies {
		of := strings.Join(call.record.texts([]string{reply.Of}), ", ")
		if !slices.Contains(reply.Kinds, a.Kind) || reply.Of != "" && of == "" {
			continue
		}
		if a.replies = append(a.replies, reply); reply.ID != "" {
			a.Parts[0].Options = append(a.Parts[0].Options, protocol.Option{ID: reply.ID, Label: strings.TrimSpace(reply.Label + " " + of)})
		}
		for i := range a.Parts {
			a.Parts[i].FreeText = a.Parts[i].FreeText || reply.ID == "" && !reply.OptionsOnly || reply.WithText != ""
		}
	}
	if a.replies == nil {
		return nil
	}
	return a
}

// About returns the conversation that a hook's payload is about, if it says.
func (p *Profile) About(payload []byte) string {
	return newRecord(payload).get(p.spec.Hook.Conversation)
}

// HooksLinger reports that a hook goes on waiting once its prompt has been answered in the terminal.
func (p *Profile) HooksLinger() bool { return p.spec.Hook.Lingers }

func (a *Asking) reply(answers []prompt.Answer) string {
	given := answered{Asked: a.call.record.json, Text: answers[0].Text, ByQuestion: map[string]string{}}
	rule := a.replies[0]
	if a.Kind != protocol.PromptQuestion {
		rule = a.replies[answers[0].Options[0]]
	}
	for i, answer := range answers {
		picked := []string{answer.Text}
		if len(answer.Options) > 0 {
			picked = nil
		}
		for _, at := range answer.Options {
			picked = append(picked, a.Parts[i].Options[at].Label)
		}
		given.Picked, given.ByQuestion[a.Parts[i].Text] = append(given.Picked, picked), strings.Join(picked, ", ")
	}
	path := rule.JSON
	if given.Text != "" {
		path = cmp.Or(rule.WithText, path)
	}
	document, _ := json.Marshal(given) // It is one line, and so is any part of it.
	return gjson.GetBytes(document, path).Raw
}
