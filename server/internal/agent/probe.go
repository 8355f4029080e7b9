package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

// reloadTime is how long an agent may take to notice that its key bindings have been saved.
const reloadTime = 3 * time.Second

// A Probe finds out what a screen does not show: what the agent's keys do, and who gets them.
type Probe struct {
	profile *Profile
	subject Subject

	// keys are the bindings as last read. Those in earlier may still be in force.
	keys    keymap
	earlier *keymap
	// exchanges reports that the editor key would hand the draft to Wilco.
	exchanges bool
	job       job
	// editing reports an external editor that has the draft.
	editing, checked bool
}

// NewProbe starts on an agent that has just read its key bindings.
func (p *Profile) NewProbe(subject Subject) *Probe {
	probe := &Probe{profile: p, subject: subject}
	probe.keys = probe.readKeys()
	return probe
}

func (p *Probe) readKeys() keymap {
	return p.profile.spec.Bindings.read(p.subject.scope(), p.profile.spec.Arguments.split(p.subject.Argv))
}

// Check reads files and the table of processes, so it belongs before a look at the screen.
func (p *Probe) Check(now, lastKey time.Time) {
	spec, in := &p.profile.spec, p.subject.scope()
	p.checkKeys(now)
	var moved bool
	p.job, moved = p.profile.job(in)
	p.exchanges = !moved && spec.Editor.wired(in)
	// Only a key opens an editor, and the search for one takes most of the time.
	p.editing = (p.editing || !p.checked || now.Sub(lastKey) < editorStart) && spec.Editor.open(cmp.Or(p.job.pid, p.subject.PID))
	p.checked = true
}

// editorStart is far longer than an agent takes to start an editor.
const editorStart = time.Minute

// dialog names what has the keyboard in place of the pane's conversation, if anything does.
func (p *Probe) dialog(title string) (_ evidence.Dialog, rule string) {
	const others = "view of other conversations"
	switch {
	case p.job.unseen:
		return others, "its own conversation is in the background, and nobody has it open"
	case p.job.hiddenBy(title):
		return others, "the title is that of another conversation"
	case p.editing:
		return evidence.Editor, "an editor is running on its draft"
	}
	return "", ""
}

func (p *Probe) checkKeys(now time.Time) {
	reloads := p.profile.spec.Bindings.Reloads
	if reloads != "always" && reloads != "sometimes" {
		return
	}
	before := p.keys
	if p.keys = p.readKeys(); p.earlier == nil && !maps.EqualFunc(before.bound, p.keys.bound, slices.Equal) {
		p.earlier = &before
	}
	if reloads == "always" && now.Sub(p.keys.written).Abs() > reloadTime {
		p.earlier = nil
	}
}

// Amend adds what the last Check found to a reading of the screen. It reports whether that
// holds messages up, in which case nothing on the screen need tell when it is over.
func (p *Probe) Amend(view *evidence.View, modes screen.Modes, title string) (holds bool) {
	spec := &p.profile.spec
	view.Keys = evidence.Keys{Instead: map[string][]string{}, Source: p.keys.source}
	if p.earlier != nil {
		view.Keys.Source = cmp.Or(p.keys.source, p.earlier.source) + ", which have changed while it runs"
	}
	for key, action := range spec.Bindings.Actions {
		if instead := p.keyFor(key, action, modes); strings.Join(instead, " ") != key {
			view.Keys.Instead[key] = instead
		}
	}
	if !p.exchanges && spec.Editor.Key != "" {
		view.Keys.Instead[spec.Editor.Key] = nil
	}
	dialog, rule := p.dialog(title)
	if dialog != "" {
		*view = evidence.View{Activity: protocol.ActivityBlocked, Dialog: dialog, Keys: view.Keys, Source: protocol.SourceWilco, Rule: rule}
	}
	return dialog != "" || view.Keys.For("enter") == nil
}

// keyFor prefers the usual key. Where either of two sets of bindings may be in force, a key has to be safe in both.
func (p *Probe) keyFor(usual, action string, modes screen.Modes) []string {
	elsewhere := p.profile.spec.Bindings.Elsewhere
	safe := p.keys.safe(action, elsewhere)
	if p.earlier != nil {
		before := p.earlier.safe(action, elsewhere)
		safe = slices.DeleteFunc(safe, func(key string) bool { return !slices.Contains(before, key) })
	}
	if slices.Contains(safe, usual) {
		return strings.Fields(usual)
	}
	for _, key := range safe {
		if chord := strings.Fields(key); pressable(chord, modes) {
			return chord
		}
	}
	return nil
}
