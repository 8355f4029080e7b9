package agent

import (
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// callRule finds calls of tools in a transcript or in hooks. One that has no result yet may be what a dialog asks about.
type callRule struct {
	When conditions `toml:"when"`
	// Opens is the path of an object with an id, or of a list of them. Closes is that of the ids of those that are over.
	Opens  string `toml:"opens"`
	Closes string `toml:"closes"`
	// Delegates marks the start of a subagent, whose own calls are not in this transcript.
	Delegates bool `toml:"delegates"`
}

func (r callRule) check() error {
	if len(r.When) == 0 || r.Opens == "" && r.Closes == "" && !r.Delegates {
		return errors.New("needs a when, and opens, closes or delegates")
	}
	return nil
}

// Calls are those of a conversation that have no result yet.
type Calls struct {
	open      []*Call
	delegated bool
}

// maxCalls bounds those whose result is never written down.
const maxCalls = 64

// Calls returns the open ones.
func (f *Follower) Calls() Calls {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// OnCalls has changed called, from another goroutine, whenever they change.
func (f *Follower) OnCalls(changed func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.callsChanged = changed
}

func (f *Follower) setCalls(calls Calls) {
	f.mu.Lock()
	same, changed := calls.delegated == f.calls.delegated && slices.Equal(calls.open, f.calls.open), f.callsChanged
	f.calls = calls
	f.mu.Unlock()
	if !same && changed != nil {
		changed()
	}
}

// readCalls takes in a record or a hook's payload of the present run. Others hold the old list, so that is never written to.
func (f *Follower) readCalls(rules []callRule, r record, when func(record) time.Time) {
	for _, rule := range rules {
		if !rule.When.all(r) {
			continue
		}
		at, calls := when(r), f.Calls()
		if at.Before(f.since.Truncate(time.Millisecond)) {
			return
		}
		calls.open, calls.delegated = slices.Clone(calls.open), calls.delegated || rule.Delegates
		remove := func(id string) { calls.open = slices.DeleteFunc(calls.open, func(c *Call) bool { return c.id == id }) }
		for _, item := range r.list(rule.Opens) {
			id := item.Get("id").String()
			if call := f.profile.readCall(id, newRecord([]byte(item.Raw)), at, f.scope); call != nil {
				remove(id)
				calls.open = append(calls.open[max(0, len(calls.open)+1-maxCalls):], call)
			}
		}
		for _, id := range r.list(rule.Closes) {
			remove(id.String())
		}
		f.setCalls(calls)
	}
}

// list returns the value at a path, or its items if it is a list.
func (r record) list(path string) []gjson.Result {
	if path == "" {
		return nil
	}
	return gjson.GetBytes(r.json, path).Array()
}
