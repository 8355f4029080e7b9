package agent

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is a JSON object whose strings are templates.
type document struct{ root hujson.Value }

func (d *document) UnmarshalText(text []byte) (err error) {
	if err := new(template).UnmarshalText(text); err != nil {
		return err
	}
	d.root, err = parseObject(bytes.Clone(text))
	return err
}

func (d document) expand(in scope) hujson.Value {
	root := d.root.Clone()
	for value := range root.All() {
		if literal, ok := value.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			value.Value = hujson.String(in.expand(template{literal.String()}))
		}
	}
	return root
}

// parseObject keeps the order of keys, which decides between an agent's permission rules.
func parseObject(text []byte) (hujson.Value, error) {
	root, err := hujson.Parse(text)
	if err != nil {
		return root, fmt.Errorf("not a JSON object: %w", err)
	}
	if root.Value.Kind() != '{' {
		return root, errors.New("not a JSON object")
	}
	return root, nil
}

// merger is wiring for a flag of which the agent heeds only the last use, or for a variable.
type merger struct {
	Flag     string   `toml:"flag"`
	Variable string   `toml:"variable"`
	JSON     document `toml:"json"`
	// File names a private file that takes the result, in place of the command line.
	File string `toml:"file"`
	// A person's file is passed on as it is, unwired, if it has a key of either list:
	// Secret ones must not be copied, and Relative ones count paths from where the file is.
	Secret   []string `toml:"secret"`
	Relative []string `toml:"relative"`
	// RuledOutBy lists the person's settings that it would override.
	RuledOutBy settings `toml:"ruled_out_by"`
	// UnlessScript leaves it out where the program is a script, which may give the agent settings that are out of sight.
	UnlessScript bool `toml:"unless_script"`
}

func (m merger) check() error {
	if (m.Flag == "") == (m.Variable == "") || m.JSON.root.Value == nil {
		return errors.New("needs json, and either a flag or a variable")
	}
	return checkPrivateName(m.File)
}

// merge adds our JSON to the person's, which is the text itself or the path of a file.
func (m merger) merge(theirs string, in scope) (string, error) {
	if strings.TrimSpace(theirs) == "" {
		return in.pass(m.JSON.expand(in), m.File)
	}
	root, err := parseObject(decodeText([]byte(theirs)))
	if err != nil && !strings.HasPrefix(strings.TrimSpace(theirs), "{") {
		if root, err = readObject(in.absolute(theirs)); err == nil && m.staysInPlace(root) {
			return theirs, nil
		}
	}
	if err != nil {
		return "", err
	}
	unite(&root, m.JSON.expand(in))
	return in.pass(root, m.File)
}

func readObject(path string) (hujson.Value, error) {
	text, err := readSmall(path)
	if err != nil {
		return hujson.Value{}, err
	}
	return parseObject(decodeText(text))
}

func (m merger) staysInPlace(root hujson.Value) bool {
	return slices.ContainsFunc(slices.Concat(m.Secret, m.Relative), func(key string) bool {
		return member(root.Value.(*hujson.Object), key) != nil
	})
}

// unite joins objects and lists, with ours after theirs. In any other clash the person's value stands.
func unite(theirs *hujson.Value, ours hujson.Value) {
	switch kind := theirs.Value.Kind(); {
	case kind == 'n':
		*theirs = ours
	case kind != ours.Value.Kind():
	case kind == '[':
		list := theirs.Value.(*hujson.Array)
		list.Elements = append(list.Elements, ours.Value.(*hujson.Array).Elements...)
	case kind == '{':
		object := theirs.Value.(*hujson.Object)
		for _, added := range ours.Value.(*hujson.Object).Members {
			if value := member(object, added.Name.Value.(hujson.Literal).String()); value != nil {
				unite(value, added.Value)
			} else {
				object.Members = append(object.Members, added)
			}
		}
	}
}

// member returns the value of a key, or nil. Where the key is repeated, the last counts.
func member(object *hujson.Object, key string) *hujson.Value {
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == key {
			return &object.Members[i].Value
		}
	}
	return nil
}

// pass returns a document as a flag's value: its text, or the path of a private file of the given name.
func (s scope) pass(root hujson.Value, name string) (string, error) {
	root.Minimize()
	if name == "" {
		return root.String(), nil
	}
	path := s.privateFile(name)
	return path, writeFile(path, root.String(), 0o600)
}
