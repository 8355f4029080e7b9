package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"wilco/server/internal/lazy"
)

// template is text with references: ${wilco}, ${files}, ${dir}, ${pid} and ${conversation}
// for Wilco's values, and ${NAME} or ${NAME:-default} for the agent's environment.
// A default may itself be a reference. A reference may end in a filter, as in ${wilco|shell}.
type template struct{ text string }

var (
	reference             = lazy.Regexp(`\$\{(wilco|files|dir|pid|conversation|[A-Z_][A-Z0-9_]*)(?::-((?:[^{}|]|\$\{[^{}]*\})*))?(?:\|(shell|quoted|slug|short))?\}`)
	conversationReference = lazy.Regexp(`\$\{conversation(\|\w+)?\}`)
	filters               = map[string]func(string) string{"shell": shellWord, "quoted": quoted, "slug": slug, "short": short}
)

func (t *template) UnmarshalText(text []byte) error {
	t.text = string(text)
	if _, rest, found := strings.Cut(reference().ReplaceAllString(t.text, ""), "${"); found {
		name, _, _ := strings.Cut(rest, "}")
		return fmt.Errorf("${%s} is not wilco, files, dir, pid, conversation or a VARIABLE, with a filter of shell, quoted, slug or short", name)
	}
	return nil
}

func (t template) given() bool { return t.text != "" }

// variables returns the names of those that the template refers to.
func (t template) variables() (names []string) {
	for _, parts := range reference().FindAllStringSubmatch(t.text, -1) {
		if name := parts[1]; name == strings.ToUpper(name) {
			names = append(append(names, name), template{parts[2]}.variables()...)
		}
	}
	return names
}

// scope is what references refer to.
type scope struct {
	wilco, files, dir, conversation string
	// private is a folder for the files of one run, which may hold its token.
	private string
	pid     int
	// children are the other processes of the agent's job.
	children []int
	env      []string
}

func (s scope) expand(t template) string {
	return s.substitute(t, func(value string) string { return value })
}

func (s scope) expandAll(templates []template) []string {
	words := make([]string, len(templates))
	for i, t := range templates {
		words[i] = s.expand(t)
	}
	return words
}

// with returns the scope in which ${VALUE} stands for value.
func (s scope) with(value string) scope {
	s.env = append(slices.Clip(s.env), "VALUE="+value)
	return s
}

// fromHome replaces a leading "~" with the home folder.
func (s scope) fromHome(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(s.value("HOME"), rest)
	}
	return path
}

func (s scope) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// glob expands t to an absolute pattern whose only wildcards are t's own.
// While the conversation is unknown, it stands for any.
func (s scope) glob(t template) string {
	if s.conversation == "" {
		t.text = conversationReference().ReplaceAllString(t.text, "*")
	}
	glob := s.substitute(t, globEscaper.Replace)
	if !filepath.IsAbs(glob) {
		return filepath.Join(globEscaper.Replace(s.dir), glob)
	}
	return filepath.Clean(glob)
}

func (s scope) substitute(t template, escape func(string) string) string {
	return reference().ReplaceAllStringFunc(t.text, func(ref string) string {
		parts := reference().FindStringSubmatch(ref)
		value := s.value(parts[1])
		if value == "" {
			value = s.fromHome(s.expand(template{parts[2]}))
		}
		if filter, ok := filters[parts[3]]; ok {
			value = filter(value)
		}
		return escape(value)
	})
}

func (s scope) value(name string) string {
	switch name {
	case "wilco":
		return s.wilco
	case "files":
		return s.files
	case "dir":
		return s.dir
	case "pid":
		return strconv.Itoa(s.pid)
	case "conversation":
		return s.conversation
	}
	for _, entry := range slices.Backward(s.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func shellWord(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// quoted spells s as a string that JSON and TOML both read.
func quoted(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}

// short is the first group of a UUID.
func short(id string) string { return id[:min(len(id), 8)] }

// slug makes a folder's name of a path the way a JavaScript program does:
// each UTF-16 unit that is not an ASCII letter or digit becomes a dash.
func slug(path string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(path)) {
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	return string(name)
}
