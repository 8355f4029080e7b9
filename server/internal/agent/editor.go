package agent

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"wilco/pty"
)

// editorSpec describes how an agent hands its draft to an external editor, which is the one exact way to read it.
//
// Wilco stands in front of the person's editor with a script. That passes the draft
// to the server when Wilco has pressed the key itself, and otherwise runs their editor.
type editorSpec struct {
	Key string `toml:"key"`
	// File matches the path of the file that holds the draft.
	File pattern `toml:"file"`
	// Variables name the editor, strongest first. With none set, it is the first of Defaults that is installed.
	Variables []string `toml:"variables"`
	Defaults  []string `toml:"defaults"`
	// RuledOutBy lists the settings that name the editor in place of a variable.
	RuledOutBy settings `toml:"ruled_out_by"`
	// Empty is what a file has to hold for the composer to be left empty.
	Empty string `toml:"empty"`
}

func (e editorSpec) check() error {
	if e.Key != "" && (!e.File.given() || len(e.Variables) == 0) {
		return errors.New("has a key, and so needs a file and variables")
	}
	return checkKeys(strings.Fields(e.Key))
}

const (
	// envEditor holds the person's own editor.
	envEditor = "WILCO_EDITOR"
	// scriptFolder holds the scripts. Each is named after the person's editor, which agents show and go by.
	scriptFolder = "wilco-editor"
)

var editorScript = template{`#!/bin/sh
for file do :; done
${wilco|shell} edit-draft "$file" && exit
command -v "$WILCO_EDITOR" >/dev/null 2>&1 && exec "$WILCO_EDITOR" "$@"
eval "exec $WILCO_EDITOR \"\$@\""
`}

// wire returns the environment with our script as the editor.
func (e editorSpec) wire(env []string, in scope) ([]string, error) {
	in.env = env
	// Agents split the variable at spaces.
	if e.Key == "" || strings.ContainsFunc(in.files, unicode.IsSpace) || e.RuledOutBy.find(in) != "" {
		return env, nil
	}
	editor := e.theirs(in)
	name := filepath.Base(strings.Trim(strings.Fields(editor)[0], `"'`))
	script := filepath.Join(in.files, scriptFolder, name)
	env = withVariable(withVariable(env, envEditor, editor), e.Variables[0], script)
	return env, writeFile(script, in.expand(editorScript), 0o700)
}

// theirs returns the command of the editor that the agent would run without us.
func (e editorSpec) theirs(in scope) string {
	var chosen string
	for _, name := range e.Variables {
		chosen = cmp.Or(chosen, strings.TrimSpace(in.value(name)))
	}
	if isScript(chosen) { // This pane was started from another.
		chosen = strings.TrimSpace(in.value(envEditor))
	}
	// A default may have a flag that the agent adds to the bare name too.
	for _, command := range e.Defaults {
		program, _, _ := strings.Cut(command, " ")
		if _, err := pty.LookPath(program, in.env, in.dir); chosen == program || chosen == "" && err == nil {
			return command
		}
	}
	return cmp.Or(chosen, "vi")
}

func isScript(editor string) bool { return filepath.Base(filepath.Dir(editor)) == scriptFolder }

// wired reports that the key would run our script.
func (e editorSpec) wired(in scope) bool {
	return e.Key != "" && isScript(in.value(e.Variables[0])) && e.RuledOutBy.find(in) == ""
}

// open reports that the agent has started an editor on its draft.
func (e editorSpec) open(pid int) bool {
	return e.File.given() && slices.ContainsFunc(pty.Descendants(pid), func(p pty.Process) bool {
		return p.PID != pid && slices.ContainsFunc(p.Argv, e.File.matches)
	})
}

// IsDraft reports whether a file that was given to an editor holds the agent's draft.
func (p *Profile) IsDraft(path string) bool { return p.spec.Editor.File.matches(path) }

// IsWhole reports that a draft has no stand-in for a long paste or an image.
func (p *Profile) IsWhole(draft string) bool { return !p.spec.Composer.Collapsed.matches(draft) }

// EmptyDraft returns what an editor has to leave in the file for the composer to be empty.
func (p *Profile) EmptyDraft() string { return p.spec.Editor.Empty }
