package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type object = map[string]any

// document is a JSON object whose strings are templates.
type document struct{ root object }

func (d *document) UnmarshalText(text []byte) error {
	if err := new(template).UnmarshalText(text); err != nil {
		return err
	}
	return json.Unmarshal(text, &d.root)
}

func (d document) expand(in scope) any { return expandStrings(d.root, in) }

func expandStrings(value any, in scope) any {
	switch value := value.(type) {
	case string:
		return in.expand(template{value})
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = expandStrings(item, in)
		}
		return list
	case object:
		fields := object{}
		for key, item := range value {
			fields[key] = expandStrings(item, in)
		}
		return fields
	}
	return value
}

// merger is wiring for a flag of which the agent heeds only the last use, or for a variable.
type merger struct {
	Flag     string   `toml:"flag"`
	Variable string   `toml:"variable"`
	JSON     document `toml:"json"`
	// Secret lists the keys of a person's file that must not reach a command line,
	// which any user can read. With one of them the file is passed on as it is, unwired.
	Secret []string `toml:"secret"`
}

func (m merger) check() error {
	if (m.Flag == "") == (m.Variable == "") || m.JSON.root == nil {
		return errors.New("needs json, and either a flag or a variable")
	}
	return nil
}

// merge adds our JSON to the person's, which is the text itself or the path of a file.
func (m merger) merge(theirs string, in scope) (string, error) {
	ours := m.JSON.expand(in)
	if theirs == "" {
		return encode(ours), nil
	}
	text, inline := []byte(theirs), strings.HasPrefix(strings.TrimSpace(theirs), "{")
	if !inline {
		var err error
		if text, err = readSmall(in.absolute(theirs)); err != nil {
			return "", err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.UseNumber()
	var root object
	if err := decoder.Decode(&root); err != nil {
		return "", fmt.Errorf("not a JSON object: %w", err)
	}
	if !inline && slices.ContainsFunc(m.Secret, func(key string) bool { return root[key] != nil }) {
		return theirs, nil
	}
	return encode(union(root, ours)), nil
}

// union joins objects and lists. In any other clash the person's value stands.
func union(theirs, ours any) any {
	switch theirs := theirs.(type) {
	case nil:
		return ours
	case []any:
		list, _ := ours.([]any)
		return append(theirs, list...)
	case object:
		if theirs == nil {
			return ours
		}
		fields, _ := ours.(object)
		for key, value := range fields {
			theirs[key] = union(theirs[key], value)
		}
	}
	return theirs
}

// encode cannot fail, since its value was decoded from JSON.
func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
