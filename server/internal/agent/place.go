package agent

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
)

// Place is where an agent keeps a conversation.
type Place core.Place

// restore returns env with the place's variables.
func (p Place) restore(env []string) []string {
	env = slices.Clone(env)
	for _, name := range slices.Sorted(maps.Keys(p.Variables)) {
		if env = withoutVariable(env, name); p.Variables[name] != "" {
			env = withVariable(env, name, p.Variables[name])
		}
	}
	return env
}

// variables picks those that locate a conversation from an environment.
func (p *Profile) variables(env []string) map[string]string {
	spec, in := &p.spec.Transcript, scope{env: env}
	names := append([]string{"HOME"}, p.spec.Launch.Locates...)
	for _, t := range []template{spec.Path, spec.Elsewhere, spec.Pointer.Path} {
		names = append(names, t.variables()...)
	}
	values := map[string]string{}
	for _, name := range names {
		values[name] = in.value(name)
	}
	return values
}

// Observe corrects a place by the agent's process, whose variables a wrapper may have set.
func (p *Profile) Observe(place Place, subject Subject) Place {
	observed := p.variables(subject.Env)
	// A wrapper would make another home below the one that it made the last time.
	if home, known := place.Variables["HOME"]; known {
		observed["HOME"] = home
	}
	place.Variables, place.Folder = observed, subject.Dir
	return place
}

// CheckResume refuses to start over where a conversation that had a prompt cannot be found.
func (p *Profile) CheckResume(conversation string, place Place, env []string, dir string) error {
	if conversation == "" || len(p.spec.Launch.Resume) == 0 || !p.spec.Transcript.Path.given() {
		return nil
	}
	switch in := place.scope(conversation, env, dir); {
	case place.transcript(p, in) != "":
	case place.Transcript != "":
		return fmt.Errorf("its conversation %s is no longer at %s", conversation, place.Transcript)
	case place.Variables == nil: // Nothing is known of it, so it may well have had a prompt.
		return fmt.Errorf("its conversation %s is not at %s", conversation, in.expand(p.spec.Transcript.Path))
	}
	return nil
}

// OnlyFolder returns the one folder from which the agent finds a conversation, or "" if any will do.
func (p *Profile) OnlyFolder(conversation string, place Place) string {
	if p.spec.Launch.ResumesInFolder && (place.Transcript != "" || conversation != "" && !p.spec.Transcript.Path.given()) {
		return place.Folder
	}
	return ""
}

func (p Place) scope(conversation string, env []string, dir string) scope {
	if p.Folder != "" {
		dir = p.Folder
	}
	return scope{conversation: conversation, env: p.restore(env), dir: realDir(dir)}
}

// transcript returns the path of the conversation's file, or "".
func (p Place) transcript(profile *Profile, in scope) string {
	if exists(p.Transcript) {
		return p.Transcript
	}
	return profile.spec.Transcript.find(in)
}

// resumable takes a conversation on trust where the profile knows of no transcript.
func (p *Profile) resumable(place Place, in scope) bool {
	spec := &p.spec.Transcript
	path := place.transcript(p, in)
	if path == "" || !p.spec.Launch.ResumeShows.given() {
		return path != "" || !spec.Path.given()
	}
	// A conversation with no prompt would never be seen to load.
	return spec.takes(path, &tail{fromTop: true}, time.Time{}, func(evidence.Fact, time.Time) bool { return true })
}
