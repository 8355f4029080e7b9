package remote_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/remote"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

var working = protocol.Pane{ID: "p1", Name: "a", Activity: protocol.ActivityWorking}

func hear(r *remote.Roster, after time.Duration, machine string, list remote.List) {
	if name, _ := r.Hear(start.Add(after), machine, list.Workspace); name != "" {
		r.List(name, list)
	}
}

func api(every int) remote.List {
	return remote.List{Workspace: "/api", Panes: []protocol.Pane{working}, Beat: 30 * time.Second, Every: every}
}

// awayAfter returns when the roster, woken only when it asks to be, finds its first window away.
func awayAfter(r *remote.Roster) time.Duration {
	for now := start; ; {
		clock := core.Clock{Now: now}
		if r.Review(&clock); !r.Peers()[0].LastSeen.IsZero() {
			return now.Sub(start)
		}
		now = clock.Wake
	}
}

func TestWhenAWindowCountsAsAway(t *testing.T) {
	for name, test := range map[string]struct {
		then func(*remote.Roster)
		want time.Duration
	}{
		"it misses two lists":        {func(*remote.Roster) {}, 245 * time.Second},
		"a watcher hears every list": {func(r *remote.Roster) { r.Watch(start.Add(time.Second)) }, 66 * time.Second},
		"an offer is not answered":   {func(r *remote.Roster) { r.Sent(start, "tower:/api", protocol.Packet{Offer: &protocol.Offer{}}) }, 5 * time.Second},
		"an ack needs no answer":     {func(r *remote.Roster) { r.Sent(start, "tower:/api", protocol.Packet{Ack: &protocol.Ack{}}) }, 245 * time.Second},
		"it misses a roll call":      {func(r *remote.Roster) { r.Called(start, false) }, remote.RollCallTime},
		"it answers one": {func(r *remote.Roster) {
			r.Called(start, false)
			hear(r, time.Second, "tower", api(1))
		}, 66 * time.Second},
		"we lose the relay": {(*remote.Roster).CutOff, 0},
		"it says goodbye":   {func(r *remote.Roster) { hear(r, 0, "tower", remote.List{Workspace: "/api", Gone: true}) }, 0},
	} {
		r := remote.NewRoster(nil)
		hear(r, 0, "tower", api(4))
		if test.then(r); awayAfter(r) != test.want {
			t.Errorf("%s: away after %v, want %v", name, awayAfter(r), test.want)
		}
	}
}

func TestAWindowThatIsAwayHasNoStateAndIsForgottenInTheEnd(t *testing.T) {
	r := remote.NewRoster(nil)
	hear(r, 0, "tower", api(1))
	r.CutOff()
	if p := r.Peers()[0].Panes[0]; p.Activity != protocol.ActivityUnknown || !p.LastSeen.Equal(start) || p.ID != "p1@tower" {
		t.Errorf("got %+v", p)
	}
	if r.Review(&core.Clock{Now: start.Add(remote.Remembered)}); r.Peers() != nil {
		t.Errorf("still has %+v", r.Peers())
	}
}

func TestOnlyAFirstRollCallWaitsForAWindowThatIsAway(t *testing.T) {
	for _, first := range []bool{true, false} {
		r := remote.NewRoster([]protocol.Peer{{Machine: "tower", Workspace: "/api", Panes: []protocol.Pane{working}, LastSeen: start}})
		if r.Called(start, first); r.Answered(&core.Clock{Now: start}) == first || !r.Answered(&core.Clock{Now: start.Add(remote.RollCallTime)}) {
			t.Errorf("wrong for first = %v", first)
		}
	}
}

func TestWhatAServerHearsDoesNotGrowWithTheirNumber(t *testing.T) {
	r := remote.NewRoster(nil)
	for others := 1; others <= 2000; others++ {
		if hear(r, 0, fmt.Sprint("m", others), remote.List{Workspace: "/api"}); others/r.Every() > 10 {
			t.Fatalf("of %d others, each lists itself once in %d beats", others, r.Every())
		}
	}
}

func TestOneMachineCannotFillTheRoster(t *testing.T) {
	r, long := remote.NewRoster(nil), strings.Repeat("x", 1<<12)
	panes := make([]protocol.Pane, 1000)
	for i := range panes {
		panes[i] = protocol.Pane{ID: long, Name: long, Cwd: long, Detail: long, PID: 7}
	}
	hear(r, 0, "tower", remote.List{Workspace: "relative"})
	for i := range 300 {
		hear(r, 0, "tower", remote.List{Workspace: fmt.Sprint("/", i), Panes: panes})
	}
	hear(r, 0, "cloud", api(1))
	text, _ := json.Marshal(r.Peers())
	if peers := r.Peers(); len(peers) != 257 || len(peers[0].Panes) != 1 || len(text) > 4<<20 || strings.Contains(string(text), `"pid"`) || strings.Contains(string(text), "relative") {
		t.Errorf("%d windows in %d bytes", len(peers), len(text))
	}
}

func TestNothingFromTheScreenIsShared(t *testing.T) {
	const secret = "hunter2"
	shared := remote.Shared(protocol.Pane{
		Name: "a", NeedsSince: start, Error: secret,
		Prompt:   &protocol.Prompt{ID: secret, Title: secret, Text: secret, Options: []protocol.Option{{Label: secret}}},
		Delivery: protocol.Delivery{Summary: secret, Evidence: []protocol.Evidence{{Detail: secret}}},
	})
	if text, _ := json.Marshal(shared); strings.Contains(string(text), secret) || shared.Prompt == nil || shared.Error == "" || shared.NeedsSince.IsZero() {
		t.Errorf("got %s", text)
	}
}

func TestAClosedWindowListsItsPanesOnlyIfItsMachineWentWithIt(t *testing.T) {
	r, goodbye := remote.NewRoster(nil), api(1)
	goodbye.Gone = true
	hear(r, 0, "tower", goodbye)
	for _, test := range []struct {
		after time.Duration
		panes int
	}{{time.Second, 1}, {2 * time.Minute, 0}} {
		hear(r, test.after, "tower", remote.List{Workspace: "/web", Beat: time.Hour})
		if changed := r.Review(&core.Clock{Now: start.Add(test.after)}); !changed || len(r.Peers()[0].Panes) != test.panes {
			t.Errorf("after %v: %v, %+v", test.after, changed, r.Peers())
		}
	}
}

func TestWindowsOfThePastMakeRoomForANewOne(t *testing.T) {
	r := remote.NewRoster(nil)
	for i := range 300 {
		hear(r, time.Duration(i), "tower", remote.List{Workspace: fmt.Sprint("/", i), Gone: true})
	}
	if r.Has("tower:/43") || !r.Has("tower:/44") || !r.Has("tower:/299") {
		t.Errorf("it has %d windows, and not the latest", len(r.Peers()))
	}
}
