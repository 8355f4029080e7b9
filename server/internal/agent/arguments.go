package agent

import (
	"slices"
	"strings"
)

// grammar is as much of an agent's command line as it takes to add to a person's arguments.
// A flag that it does not list takes the next word, unless that is a flag too.
type grammar struct {
	// Switches take no value, and Lists take every word up to the next flag.
	Switches []string `toml:"switches"`
	Lists    []string `toml:"lists"`
	// Conversation holds the flags with which a person picks the conversation.
	Conversation []string `toml:"conversation"`
	// Once holds further flags that a resume must not repeat.
	Once []string `toml:"once"`
}

// argument is a flag with its values, or, where flag is empty, words that belong to none.
type argument struct {
	flag  string
	words []string
}

type arguments []argument

// endOfFlags is the word after which nothing is a flag.
const endOfFlags = "--"

func (g grammar) split(words []string) arguments {
	var args arguments
	for len(words) > 0 {
		flag, n := "", 1
		switch {
		case words[0] == endOfFlags:
			n = len(words)
		case isFlag(words[0]):
			var attached bool
			flag, _, attached = strings.Cut(words[0], "=")
			takesValue := !attached && !slices.Contains(g.Switches, flag)
			for takesValue && n < len(words) && !isFlag(words[n]) {
				n++
				takesValue = slices.Contains(g.Lists, flag)
			}
		}
		args = append(args, argument{flag, words[:n]})
		words = words[n:]
	}
	return args
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// forResume keeps the settings, and drops the first prompt and the choice of conversation.
func (g grammar) forResume(args arguments) arguments {
	return slices.DeleteFunc(args, func(a argument) bool {
		return a.flag == "" || slices.Contains(g.Conversation, a.flag) || slices.Contains(g.Once, a.flag)
	})
}

func (args arguments) has(flags ...string) bool {
	return slices.ContainsFunc(args, func(a argument) bool { return slices.Contains(flags, a.flag) })
}

// take removes every use of flag that has a value, and returns the last value.
func (args arguments) take(flag string) (rest arguments, value string) {
	for _, a := range args {
		_, attached, ok := strings.Cut(a.words[0], "=")
		switch {
		case a.flag == flag && ok:
			value = attached
		case a.flag == flag && len(a.words) > 1:
			value = a.words[1]
		default:
			rest = append(rest, a)
		}
	}
	return rest, value
}

func (args arguments) words() []string {
	var words []string
	for _, a := range args {
		words = append(words, a.words...)
	}
	return words
}
