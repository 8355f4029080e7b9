package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

// Route is a way in besides typing.
type Route struct {
	Name protocol.Route `toml:"name"`
	// Through names the wiring that it needs, in a sentence.
	Through string `toml:"through"`
	// Listener is the name under which that wiring reports. Without one, it is taken on trust.
	Listener string `toml:"listener"`
	// It is off under any of the flags or settings.
	Off        bool     `toml:"off"`
	Unless     []string `toml:"unless"`
	RuledOutBy settings `toml:"ruled_out_by"`
	// NotAtRest is matched against the screen of an idle agent, and has the message go through the composer.
	NotAtRest pattern `toml:"not_at_rest"`
	// Mention and PartBytes are for the route by file; see evidence.Traits.
	Mention   string `toml:"mention"`
	PartBytes int    `toml:"part_bytes"`
}

func (r Route) check() error {
	const leastPart = 1000
	switch {
	case r.Off:
	case r.Through == "":
		return errors.New("needs through")
	case r.Name == protocol.RouteNative && r.Listener == "":
		return errors.New("needs a listener")
	case r.Name == protocol.RouteFile && (r.Mention == "" || r.PartBytes != 0 && r.PartBytes < leastPart):
		return fmt.Errorf("needs a mention, and no part_bytes under %d", leastPart)
	}
	return oneOf("name", r.Name, protocol.RouteNative, protocol.RouteHook, protocol.RouteFile)
}

// Routes returns the agent's.
func (p *Profile) Routes() []Route { return p.spec.Routes }

func (p *Profile) route(name protocol.Route) Route {
	if at := slices.IndexFunc(p.spec.Routes, func(r Route) bool { return r.Name == name }); at >= 0 {
		return p.spec.Routes[at]
	}
	return Route{}
}

// Suits reports a screen on which a message may go by the route.
func (r Route) Suits(view evidence.View, s *screen.Screen) bool {
	return view.Activity != protocol.ActivityIdle || !r.NotAtRest.given() || !r.NotAtRest.matches(newFrame(s, "").text)
}

// RulesOut says what keeps a route from a running agent, or returns "".
func (p *Profile) RulesOut(r Route, subject Subject) string {
	in, args := subject.scope(), p.spec.Arguments.split(subject.Argv)
	if r.Off {
		return "Its profile switches it off."
	}
	if at := slices.IndexFunc(r.Unless, func(flag string) bool { return args.has(flag) }); at >= 0 {
		return fmt.Sprintf("%s switches %s off.", r.Unless[at], r.Through)
	}
	if file := r.RuledOutBy.find(in); file != "" {
		return fmt.Sprintf("A setting in %s switches %s off.", file, r.Through)
	}
	if setup, needed := p.Setup(subject.Env); needed && !setup.Done() {
		return fmt.Sprintf("It needs %s: run `wilco setup %s`, then restart the pane.", r.Through, p.Name)
	}
	return ""
}

// alteration is something that an agent does to a text that is typed.
type alteration struct {
	Pattern pattern `toml:"pattern"`
	// Composes stands for any text that is not in Unicode's composed form.
	Composes bool `toml:"composes"`
	// OnlyOnScreen says that the model would get the text, so that it is still typed where there is no other route.
	OnlyOnScreen bool `toml:"only_on_screen"`
	// Does follows "would" in a sentence.
	Does string `toml:"does"`
}

func (a alteration) check() error {
	if a.Does == "" || a.Pattern.given() == a.Composes {
		return errors.New("needs does, and either a pattern or composes")
	}
	return nil
}

func (a alteration) applies(text string) bool {
	return a.Pattern.matches(text) || a.Composes && !norm.NFC.IsNormalString(text)
}

// Doubts reports a text that is better not typed: it would be altered or garble the screen, or may name a file.
func (p *Profile) Doubts(text string) bool {
	return p.Alters(text) != "" || slices.ContainsFunc(p.spec.Alterations, func(a alteration) bool { return a.applies(text) }) ||
		slices.ContainsFunc(p.spec.Mentions, func(m mention) bool { return m.Pattern.matches(text) })
}

// Alters says what the agent would do to a typed text, short of attaching a file; or returns "".
func (p *Profile) Alters(text string) string {
	for _, a := range p.spec.Alterations {
		if !a.OnlyOnScreen && a.applies(text) {
			return a.Does
		}
	}
	// An agent may turn tabs into spaces before it counts.
	if limit := p.spec.Traits.MaxPaste; limit > 0 && len(text)+3*strings.Count(text, "\t") > limit {
		return fmt.Sprintf("take no more than %d bytes as text", limit)
	}
	return ""
}
