package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// layers are the texts that make up a profile, each laid over those before it.
type layers [][]byte

// extend lays p, which has only its own text so far, over base.
func (p *Profile) extend(base *Profile) (err error) {
	own := p.spec
	p.layers = append(base.layers.renamed(own.Renames), p.layers...)
	if p.spec, err = p.layers.decode(); err == nil && base.Name != p.Name {
		// A running process of the base's program is still the base's.
		p.spec.Recognise = own.Recognise
	}
	return err
}

// renamed puts a fork's words in place of the base's. A longer word goes before one that it begins with.
func (l layers) renamed(words map[string]string) (forked layers) {
	var pairs []string
	for _, word := range slices.SortedFunc(maps.Keys(words), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, word, words[word])
	}
	replacer := strings.NewReplacer(pairs...)
	for _, source := range l {
		forked = append(forked, []byte(replacer.Replace(string(source))))
	}
	return forked
}

// decode makes one spec of them. A key replaces that of an earlier layer.
func (l layers) decode() (merged spec, err error) {
	var lists spec
	for _, source := range l {
		var own spec
		if err := cmp.Or(own.decode(source), merged.decode(source)); err != nil {
			return merged, err
		}
		lists.joinLists(&own, &lists)
	}
	merged.joinLists(&lists, new(spec))
	return merged, nil
}

// joinLists takes the lists of own over those of base. Wiring is added to the base's,
// and rules go before its rules, or in place of one with the same name.
func (s *spec) joinLists(own, base *spec) {
	s.Launch.Add = slices.Concat(base.Launch.Add, own.Launch.Add)
	s.Launch.Merge = slices.Concat(base.Launch.Merge, own.Launch.Merge)
	s.Launch.Files = slices.Concat(base.Launch.Files, own.Launch.Files)
	s.Setup.Files = slices.Concat(base.Setup.Files, own.Setup.Files)
	s.Mentions = slices.Concat(base.Mentions, own.Mentions)
	s.Alterations = slices.Concat(base.Alterations, own.Alterations)
	s.Routes = overlay(own.Routes, base.Routes, func(r Route) string { return string(r.Name) })
	s.Transcript.Calls = slices.Concat(base.Transcript.Calls, own.Transcript.Calls)
	s.Hook.Calls = slices.Concat(base.Hook.Calls, own.Hook.Calls)
	s.Prompts = slices.Concat(own.Prompts, base.Prompts)
	s.Dialogs = slices.Concat(own.Dialogs, base.Dialogs)
	replies, added := replace(own.Replies, base.Replies, func(r replyRule) string { return fmt.Sprint(r.Kinds, r.ID) })
	s.Replies = slices.Concat(replies, added)
	s.Bindings.Sources = slices.Concat(base.Bindings.Sources, own.Bindings.Sources)
	s.Composer.Forms = slices.Concat(own.Composer.Forms, base.Composer.Forms)
	s.States = overlay(own.States, base.States, func(r stateRule) string { return r.Name })
	s.Transcript.Facts = overlay(own.Transcript.Facts, base.Transcript.Facts, func(r factRule) string { return r.Name })
	s.Hook.Facts = overlay(own.Hook.Facts, base.Hook.Facts, func(r factRule) string { return r.Name })
	s.Errors = slices.Concat(own.Errors, base.Errors)
}

func overlay[T any](own, base []T, name func(T) string) []T {
	rules, added := replace(own, base, name)
	return append(added, rules...)
}

// replace returns base with the rules of own in place of their namesakes, and those of own that have none.
func replace[T any](own, base []T, name func(T) string) (rules, added []T) {
	rules = slices.Clone(base)
	for _, rule := range own {
		if at := slices.IndexFunc(rules, func(r T) bool { return name(r) == name(rule) }); at >= 0 {
			rules[at] = rule
		} else {
			added = append(added, rule)
		}
	}
	return rules, added
}
