package agent

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"wilco/pty/keys"
	"wilco/pty/screen"
	"wilco/server/internal/lazy"
)

// leader is the action whose key opens a chord, and the word that stands for that key in one.
const leader = "leader"

// keymap has the keys of the actions that Wilco needs, and of all others that the person has bound.
type keymap struct {
	// bound has each action's keys, spelled as by [plainKey].
	bound map[string][]string
	// source names the last place that had bindings, and written is the latest change to any.
	source  string
	written time.Time
}

func newKeymap(defaults map[string]string, others map[string][]string) keymap {
	m := keymap{bound: map[string][]string{}}
	for action, keys := range others {
		for _, key := range keys {
			m.bound[action] = append(m.bound[action], plainKey(key))
		}
	}
	for key, action := range defaults {
		if first, rest, chord := strings.Cut(key, " "); chord && defaults[first] == leader {
			key = leader + " " + rest
		}
		m.bound[action] = []string{plainKey(key)}
	}
	return m
}

// apply lays one table or entry of the person's over the bindings so far.
func (m keymap) apply(layout string, table gjson.Result) {
	if layout == "list" {
		action, removes := strings.CutPrefix(table.Get("command").Str, "-")
		for _, key := range keysIn(table.Get("[key,keys]")) {
			if m.unbind(action, key); !removes {
				m.bound[action] = append(m.bound[action], key)
			}
		}
		return
	}
	for name, value := range table.ForEach {
		if layout == "actions" {
			m.bound[name.Str] = keysIn(value)
			continue
		}
		key := plainKey(name.Str)
		for action := range m.bound {
			m.unbind(action, key)
		}
		m.bound[value.Str] = append(m.bound[value.Str], key)
	}
}

func (m keymap) unbind(action, key string) {
	m.bound[action] = slices.DeleteFunc(m.bound[action], func(other string) bool { return other == key })
}

// keysIn reads a key, a list of them, or an object that has a key or spells one out.
func keysIn(value gjson.Result) (found []string) {
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			found = append(found, keysIn(item)...)
		}
	case value.Get("key").Exists():
		return keysIn(value.Get("key"))
	case value.IsObject():
		key := value.Get("name").Str
		for modifier := range modifierWords {
			if value.Get(modifier).Bool() {
				key = modifier + "+" + key
			}
		}
		return []string{plainKey(key)}
	default:
		for key := range strings.SplitSeq(value.Str, ",") {
			found = append(found, plainKey(key))
		}
	}
	return found
}

var (
	modifierWords = map[string]string{
		"ctrl": "ctrl", "control": "ctrl", "alt": "alt", "opt": "alt", "option": "alt", "meta": "alt", "shift": "shift",
		"cmd": "super", "command": "super", "super": "super", "win": "super",
	}
	keyWords = map[string]string{"return": "enter", "escape": "esc", "spacebar": "space", "del": "delete"}
	// joint is what stands between a modifier and the rest.
	joint = lazy.Regexp(`(\pL)\s*[-+]\s*`)
)

// plainKey gives one spelling to all that the agents have for a key, or for a chord of several.
func plainKey(spelled string) string {
	strokes := strings.Fields(joint().ReplaceAllString(strings.ReplaceAll(strings.ToLower(spelled), "<leader>", leader+" "), "$1+"))
	for i, stroke := range strokes {
		words := strings.Split(stroke, "+")
		for j, word := range words {
			words[j] = cmp.Or(modifierWords[word], keyWords[word], word)
		}
		slices.Sort(words[:len(words)-1])
		strokes[i] = strings.Join(words, "+")
	}
	return strings.Join(strokes, " ")
}

// safe lists the keys and chords that do the action and nothing else.
func (m keymap) safe(action string, elsewhere whole) (found []string) {
	for _, key := range m.keysOf(action) {
		taken := false
		for other := range m.bound {
			if other == action || elsewhere.matches(other) {
				continue
			}
			taken = taken || slices.ContainsFunc(m.keysOf(other), func(theirs string) bool {
				return strings.HasPrefix(theirs+" ", key+" ") || other != leader && strings.HasPrefix(key, theirs+" ")
			})
		}
		if !taken {
			found = append(found, key)
		}
	}
	return found
}

func (m keymap) keysOf(action string) []string {
	spelled := slices.Clone(m.bound[action])
	for i, key := range spelled {
		if rest, ok := strings.CutPrefix(key, leader+" "); ok && len(m.bound[leader]) > 0 {
			spelled[i] = m.bound[leader][0] + " " + rest
		}
	}
	return spelled
}

// neverPressed are the keys that interrupt, quit or type, whatever they are bound to.
var neverPressed = []string{"esc", "space", "ctrl+c", "ctrl+d", "ctrl+z"}

// pressable reports that a terminal in these modes can send each key of a chord.
func pressable(chord []string, modes screen.Modes) bool {
	return len(chord) > 0 && utf8.RuneCountInString(chord[0]) > 1 && !slices.ContainsFunc(chord, func(key string) bool {
		_, err := keys.Spell(key, modes)
		return err != nil || slices.Contains(neverPressed, key)
	})
}
