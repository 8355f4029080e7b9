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
	// KeepsOperands says that the words which belong to no flag are settings, and not a first prompt.
	KeepsOperands bool `toml:"keeps_operands"`
	// Folders has, for each flag that names a folder, the variable that does the same.
	Folders map[string]string `toml:"folders"`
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

// again keeps the settings, and drops what gives a first prompt or creates something.
func (g grammar) again(args arguments) arguments {
	return slices.DeleteFunc(args.without(g.Once), func(a argument) bool { return a.flag == "" && !g.KeepsOperands })
}

// setFolders puts what such flags say into the environment, which can be read from a process that hides its arguments.
func (g grammar) setFolders(args arguments, in scope) []string {
	env := slices.Clone(in.env)
	for flag, name := range g.Folders {
		for _, folder := range args.values([]string{flag}) {
			env = withVariable(env, name, in.absolute(in.fromHome(folder)))
		}
	}
	return env
}

func (args arguments) without(flags []string) arguments {
	return slices.DeleteFunc(args, func(a argument) bool { return slices.Contains(flags, a.flag) })
}

// values returns what every use of the flags is given, in order.
func (args arguments) values(flags []string) (values []string) {
	for _, a := range args {
		if !slices.Contains(flags, a.flag) {
			continue
		}
		if _, attached, ok := strings.Cut(a.words[0], "="); ok {
			values = append(values, attached)
		}
		values = append(values, a.words[1:]...)
	}
	return values
}

func (args arguments) has(flags ...string) bool {
	return slices.ContainsFunc(args, func(a argument) bool { return slices.Contains(flags, a.flag) })
}

// rewrite changes the value of the last use of flag, or puts one in front if there is none.
// The flag keeps its place, since it may be what ends a list before the prompt.
func (args arguments) rewrite(flag string, change func(value string) (string, error)) (arguments, error) {
	at := len(args) - 1
	for at >= 0 && args[at].flag != flag {
		at--
	}
	if at < 0 {
		at, args = 0, slices.Insert(args, 0, argument{flag, []string{flag}})
	}
	_, value, _ := strings.Cut(args[at].words[0], "=")
	if len(args[at].words) > 1 {
		value = args[at].words[1]
	}
	value, err := change(value)
	args[at].words = []string{flag, value}
	return args, err
}

func (args arguments) words() []string {
	var words []string
	for _, a := range args {
		words = append(words, a.words...)
	}
	return words
}
