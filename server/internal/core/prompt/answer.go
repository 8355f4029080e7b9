package prompt

import (
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Read makes an answer of what a person has said, or says what is wrong with that.
func Read(p protocol.Prompt, params protocol.AnswerParams) (Answer, error) {
	answer := Answer{Text: strings.TrimSpace(core.Clean(params.Text))}
	for _, said := range params.Options {
		at, err := find(p.Options, said)
		if err != nil {
			return answer, err
		}
		answer.Options = append(answer.Options, at)
	}
	slices.Sort(answer.Options)
	answer.Options = slices.Compact(answer.Options)

	switch picked := len(answer.Options); {
	case picked > 1 && !p.Several:
		return answer, core.Invalid("This prompt takes one option, and not %d.", picked)
	case answer.Text == "" && picked == 0:
		return answer, core.Invalid("Give an option: %s.", strings.Join(ids(p.Options), ", "))
	case answer.Text == "":
	case !p.FreeText:
		return answer, core.Invalid("This prompt takes no text. Answer without it, then send it as a message.")
	case p.Kind == protocol.PromptQuestion && picked > 0:
		return answer, core.Invalid("A text stands in for a question's options. Give one or the other.")
	case p.Kind != protocol.PromptQuestion && (picked == 0 || p.Options[answer.Options[0]].ID != protocol.Deny):
		return answer, core.Invalid("A text goes only with %s, as its reason.", protocol.Deny)
	}
	return answer, nil
}

// find takes an id before a label.
func find(options []protocol.Option, said string) (int, error) {
	word := core.Fold(said)
	byID := slices.IndexFunc(options, func(o protocol.Option) bool { return core.Fold(o.ID) == word })
	byLabel := slices.IndexFunc(options, func(o protocol.Option) bool { return core.Fold(o.Label) == word })
	switch {
	case byID >= 0:
		return byID, nil
	case byLabel >= 0:
		return byLabel, nil
	}
	return 0, core.NotAmong("option", said, ids(options))
}

func ids(options []protocol.Option) (all []string) {
	for _, o := range options {
		all = append(all, o.ID)
	}
	return all
}
