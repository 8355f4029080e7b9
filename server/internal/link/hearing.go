package link

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/nats.go"

	"wilco/server/internal/core"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/relay"
)

// hear takes a word in the name of the machine that its subject gives. This machine's other windows have their sockets.
func (v *visit) hear(now time.Time, msg *nats.Msg) {
	var w word
	switch machine := relay.Sender(msg.Subject); {
	case json.Unmarshal(msg.Data, &w) != nil:
	case w.List != nil && (machine != v.Join.Machine || w.ID != v.ID):
		if machine == v.Join.Machine {
			v.hearTwin(now, *w.List)
		} else if window := v.greet(now, machine, w.List.Workspace, w.List.Clock, w.Ask); window != "" {
			v.seen.note(v.roster, window, *w.List)
		}
		if w.Ask { // The answer comes last, so that whoever waits for it is up to date then.
			v.postAll()
			v.relist(now)
			v.say(relay.Subject(machine, w.List.Workspace, v.Join.Machine), word{List: v.ownList()})
		}
	case w.Packet != nil && machine != v.Join.Machine && v.twins[v.workspace.Root].IsZero(): // A twin of this window would take it too.
		if w.Packet.From = v.greet(now, machine, w.Packet.From, w.Packet.Clock, false); w.Packet.From != "" {
			v.tell(&core.Clock{Now: now}, "", v.standing.Problem)
			v.hub.Receive(*w.Packet)
		}
	}
}

// greet counts a window as there, and returns its name unless the roster refuses it.
func (v *visit) greet(now time.Time, machine, workspace string, clock time.Time, asks bool) string {
	window, back := v.roster.Hear(now, machine, workspace)
	if window != "" && (back || asks) {
		v.hub.Reconnected(window, clock)
	}
	return window
}

func (v *visit) hearTwin(now time.Time, list remote.List) {
	if v.twins[list.Workspace] = now.Add(list.Stands()); list.Gone || list.Workspace == "" {
		delete(v.twins, list.Workspace)
	}
}

// twinProblem forgets the twins that have fallen silent, and says what is wrong if any is left.
func (v *visit) twinProblem(clock *core.Clock) string {
	if maps.DeleteFunc(v.twins, func(_ string, until time.Time) bool { return !clock.Before(until) }); len(v.twins) == 0 {
		return ""
	}
	return fmt.Sprintf("another machine is on the relay as %s; each needs a join file of its own, from `wilco relay add`", v.Join.Machine)
}
