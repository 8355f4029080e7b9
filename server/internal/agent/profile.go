package agent

import (
	"errors"
	"fmt"
	"slices"

	"wilco/protocol"
	"wilco/pty/keys"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

// Profile is all that Wilco knows of one agent. It never changes, and is safe for concurrent use.
type Profile struct {
	// Name is what a person types, such as "claude".
	Name string
	// Title names the agent in sentences.
	Title string
	// Tested is the version of the agent that the profile was measured on, if it says.
	Tested string
	// File is the person's own file, and empty for a profile that is just as it ships.
	File string

	spec   spec
	layers layers
}

// spec is the file format, which docs/profiles.md describes.
type spec struct {
	Title     string            `toml:"title"`
	Extends   string            `toml:"extends"`
	Renames   map[string]string `toml:"renames"`
	Tested    string            `toml:"tested"`
	Version   []template        `toml:"version"`
	Recognise pattern           `toml:"recognise"`
	Traits    traitsSpec        `toml:"traits"`
	Launch    launchSpec        `toml:"launch"`
	Arguments grammar           `toml:"arguments"`
	StatusApp string            `toml:"status_app"`
	States    []stateRule       `toml:"state"`
	Errors    []errorRule       `toml:"error"`
	Composer  inputSpec         `toml:"composer"`
	History   historySpec       `toml:"history"`

	Bindings    bindingsSpec `toml:"bindings"`
	Editor      editorSpec   `toml:"editor"`
	Mentions    []mention    `toml:"mention"`
	Alterations []alteration `toml:"alters"`
	Routes      []Route      `toml:"route"`
	Job         jobSpec      `toml:"job"`

	Prompts []promptRule `toml:"prompt"`
	Dialogs []dialogRule `toml:"dialog"`
	Replies []replyRule  `toml:"reply"`

	Transcript transcriptSpec `toml:"transcript"`
	Hook       hookSpec       `toml:"hook"`
	Setup      setupSpec      `toml:"setup"`
}

type traitsSpec struct {
	Shell            bool     `toml:"shell"`
	EnterPause       duration `toml:"enter_pause"`
	InsertToSubmit   bool     `toml:"insert_to_submit"`
	MaxPaste         int      `toml:"max_paste"`
	PutsBack         bool     `toml:"puts_back"`
	RefusesAfterDrop bool     `toml:"refuses_after_drop"`
	QueuesInput      bool     `toml:"queues_input"`
	NowKey           string   `toml:"now_key"`
	QueueDismisses   bool     `toml:"queue_dismisses"`
	RecordsQueue     bool     `toml:"records_queue"`
	ForgetsQueue     bool     `toml:"forgets_queue"`
	RecordsTools     bool     `toml:"records_tools"`
	AnswersQuestions bool     `toml:"answers_questions"`
	AnswerPause      duration `toml:"answer_pause"`
	CommandEnd       string   `toml:"command_end"`
	NewConversation  []string `toml:"new_conversation"`
	StashKey         string   `toml:"stash_key"`
	ClearKeys        []string `toml:"clear_keys"`
}

func (t traitsSpec) check() error {
	if t.MaxPaste < 0 {
		return errors.New("has a negative max_paste")
	}
	return checkKeys(append([]string{t.NowKey, t.StashKey}, t.ClearKeys...))
}

func checkKeys(names []string) error {
	for _, key := range names {
		if _, err := keys.Spell(key, screen.Modes{}); key != "" && err != nil {
			return fmt.Errorf("has a key that cannot be pressed: %w", err)
		}
	}
	return nil
}

// Traits returns the agent's measured habits.
func (p *Profile) Traits() evidence.Traits {
	t, file := p.spec.Traits, p.route(protocol.RouteFile)
	return evidence.Traits{
		Title:            p.Title,
		Shell:            t.Shell,
		EnterPause:       t.EnterPause.Duration,
		InsertToSubmit:   t.InsertToSubmit,
		PutsBack:         t.PutsBack,
		RefusesAfterDrop: t.RefusesAfterDrop,
		QueuesInput:      t.QueuesInput,
		NowKey:           t.NowKey,
		QueueDismisses:   t.QueueDismisses,
		RecordsQueue:     t.RecordsQueue,
		ForgetsQueue:     t.ForgetsQueue,
		RecordsEnd:       p.spec.Transcript.Facts.recordEnd() || p.spec.Hook.Facts.recordEnd(),
		RecordsTools:     t.RecordsTools,
		EditorKey:        p.spec.Editor.Key,
		AnswersQuestions: t.AnswersQuestions,
		AnswerPause:      t.AnswerPause.Duration,
		PartMention:      file.Mention,
		PartBytes:        file.PartBytes,
		PicksCommands:    p.spec.Composer.Offers.given(),
		CommandEnd:       t.CommandEnd,
		NewConversation:  slices.Clone(t.NewConversation),
		StashKey:         t.StashKey,
		ClearKeys:        slices.Clone(t.ClearKeys),
	}
}

// Program returns the program that starts the agent, or "" where that is Wilco itself or an argument.
func (p *Profile) Program(env []string) string {
	if len(p.spec.Launch.Program) == 0 {
		return ""
	}
	return scope{env: env}.expand(p.spec.Launch.Program[0])
}

// VersionCommand returns the command that prints the installed agent's version, or nil.
func (p *Profile) VersionCommand(env []string) []string {
	if len(p.spec.Version) == 0 {
		return nil
	}
	return scope{env: env}.expandAll(p.spec.Version)
}

// Sources lists the evidence that the profile can have of its agent, strongest first.
func (p *Profile) Sources(env []string) []protocol.Source {
	var sources []protocol.Source
	if p.spec.Transcript.Path.given() {
		sources = append(sources, protocol.SourceTranscript)
	}
	if setup, needed := p.Setup(env); len(p.spec.Hook.Facts) > 0 && (!needed || setup.Done()) {
		sources = append(sources, protocol.SourceHook)
	}
	for _, source := range []protocol.Source{protocol.SourceStatus, protocol.SourceTitle, protocol.SourceScreen} {
		if slices.ContainsFunc(p.spec.States, func(r stateRule) bool { return r.view().Source == source }) {
			sources = append(sources, source)
		}
	}
	return sources
}

// AnyProgram reports a profile whose arguments are the whole command.
func (p *Profile) AnyProgram() bool { return p.spec.Launch.AnyProgram }
