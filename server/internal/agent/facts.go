package agent

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/lazy"
)

// record is a line of a transcript or a hook's payload: JSON, read through gjson paths.
type record struct {
	json []byte
	// seen spares a long record from being searched again for each rule.
	seen map[string]string
}

func newRecord(json []byte) record { return record{json, map[string]string{}} }

// get is empty for a path that is missing, or that a profile does not give.
func (r record) get(path string) string {
	value, ok := r.seen[path]
	if !ok && path != "" {
		value = gjson.GetBytes(r.json, path).String()
		r.seen[path] = value
	}
	return value
}

// texts returns the string, or the list of strings, at the first of paths that has any.
func (r record) texts(paths []string) (found []string) {
	for _, path := range paths {
		for _, item := range gjson.GetBytes(r.json, path).Array() {
			if item.Type == gjson.String {
				found = append(found, item.Str)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// conditions maps paths to the values wanted there.
type conditions map[string]whole

func (c conditions) all(r record) bool {
	for path, want := range c {
		if !want.matches(r.get(path)) {
			return false
		}
	}
	return true
}

func (c conditions) any(r record) bool {
	for path, want := range c {
		if want.matches(r.get(path)) {
			return true
		}
	}
	return false
}

// factRule gives the meaning of the records that meet its conditions.
type factRule struct {
	Name    string            `toml:"name"`
	When    conditions        `toml:"when"`
	Kind    evidence.FactKind `toml:"kind"`
	Text    []string          `toml:"text"`
	Outcome protocol.Outcome  `toml:"outcome"`
	// Opens marks a prompt of a kind that never joins a running turn.
	Opens bool `toml:"opens"`
	// Tools are paths to what the record calls: the commands of a shell tool, or else the tools' names.
	Tools []string `toml:"tools"`
}

// ownTool matches the names that agents give to Wilco's tools, and a command that runs wilco.
var ownTool = lazy.Regexp(`^\s*(mcp_+)?wilco([\s_.-]|$)`)

func (r factRule) check() error {
	if r.Name == "" || len(r.When) == 0 {
		return errors.New("needs a name and a when")
	}
	if (r.Kind == evidence.TurnEnded) != (r.Outcome != "") {
		return errors.New("needs an outcome if, and only if, its kind is turn-ended")
	}
	if err := checkOutcome(r.Outcome); err != nil {
		return err
	}
	return oneOf("kind", r.Kind, evidence.Intercepted, evidence.Released, evidence.Submitted, evidence.Enqueued, evidence.Dequeued, evidence.Recalled,
		evidence.Dropped, evidence.Declined, evidence.Blocked, evidence.Taken, evidence.AnswerTaken, evidence.Replied, evidence.Failed, evidence.TurnEnded)
}

// factRules are tried in order, and the first that holds counts.
type factRules []factRule

func (rules factRules) recordEnd() bool {
	return slices.ContainsFunc(rules, func(r factRule) bool { return r.Outcome == protocol.OutcomeEnded })
}

// apply removes from the text what wrapper matches.
func (rules factRules) apply(r record, source protocol.Source, wrapper pattern) (evidence.Fact, bool) {
	for _, rule := range rules {
		if !rule.When.all(r) {
			continue
		}
		// gjson reads what it can of a damaged record, which is no evidence.
		if !json.Valid(r.json) {
			break
		}
		text := strings.Join(r.texts(rule.Text), "\n")
		if wrapper.given() {
			text = wrapper.re.ReplaceAllString(text, "")
		}
		usedTool := slices.ContainsFunc(r.texts(rule.Tools), func(tool string) bool { return !ownTool().MatchString(tool) })
		return evidence.Fact{Kind: rule.Kind, Source: source, Text: text, Outcome: rule.Outcome, UsedTool: usedTool, Opens: rule.Opens, Detail: rule.Name}, true
	}
	return evidence.Fact{}, false
}

// hookSpec reads what the agent gives to `wilco hook`.
type hookSpec struct {
	// Conversation and Transcript are the paths of the conversation's id and of its file.
	Conversation string `toml:"conversation"`
	Transcript   string `toml:"transcript"`
	// Enters picks the payloads with which the agent may move to another conversation. Any other from one is ignored.
	Enters conditions `toml:"enters"`
	// Lingers says that a hook goes on waiting once its prompt has been answered in the terminal.
	Lingers bool       `toml:"lingers"`
	Facts   factRules  `toml:"fact"`
	Calls   []callRule `toml:"call"`
}

// fact returns what a record of the transcript means, unless it was written before since.
func (t *transcriptSpec) fact(r record, since time.Time) (evidence.Fact, bool) {
	fact, ok := t.Facts.apply(r, protocol.SourceTranscript, t.Wrapper)
	if !ok || t.Ignore.any(r) {
		return evidence.Fact{}, false
	}
	// Agents write whole milliseconds.
	if fact.At = t.written(r); !fact.At.IsZero() && fact.At.Before(since.Truncate(time.Millisecond)) {
		return evidence.Fact{}, false
	}
	return fact, true
}

// written returns a record's time, or zero if it has none.
func (t *transcriptSpec) written(r record) time.Time {
	at, _ := time.Parse(time.RFC3339, r.get(t.Time))
	return at
}
