package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/relay"
	"wilco/server/internal/wake"
)

const (
	// listPause is the least time between two lists, however fast the panes change.
	listPause = 200 * time.Millisecond
	// goodbyeTime is how long a server that stops waits for the relay to take its last list.
	goodbyeTime = 300 * time.Millisecond
	// maxUnread is how much may wait for us before the connection counts as lost.
	maxUnread = 4096
)

// A word is all that goes over the relay. It has a packet or a list.
type word struct {
	Packet *protocol.Packet `json:"packet,omitempty"`
	List   *remote.List     `json:"list,omitempty"`
	// Ask has each window that hears the list answer with its own, and repeat what it has for this one.
	Ask bool `json:"ask,omitempty"`
	// ID is that of the machine's [Terms].
	ID string `json:"id,omitempty"`
}

// A visit is one connection to the relay. All that it hears comes by one channel, and so in the order in which it was said.
type visit struct {
	*member
	conn    *relay.Conn
	heard   chan *nats.Msg
	changes *nats.Subscription
	// panes are this window's, as the others have last been told.
	panes []protocol.Pane
	// listAt is when the panes are next looked at, if they have changed, and beatAt when they are next listed in any case.
	listAt, beatAt time.Time
	unlisted       bool
	// beatsLeft counts down to the next list that everyone hears.
	beatsLeft int
	// callers wait for the end of a roll call, which is no earlier than callUntil.
	callers   []chan struct{}
	callUntil time.Time
	// twins has the workspaces of another machine that goes by our name, and until when each counts as there.
	twins map[string]time.Time
}

// visit returns an error if it cannot connect, and otherwise when the connection or ctx has ended.
func (m *member) visit(ctx context.Context) error {
	alive, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	defer context.AfterFunc(ctx, func() {
		if m.connected.Load() {
			time.Sleep(goodbyeTime)
		}
		hangUp()
	})()
	conn, err := m.Join.Dial(alive)
	if err != nil {
		return err
	}
	v := &visit{member: m, conn: conn, heard: make(chan *nats.Msg, maxUnread), twins: map[string]time.Time{}}
	changed := make(chan struct{}, 1)
	m.hub.Follow(alive, func(event protocol.Event) {
		if event.Pane != nil || event.PaneRemoved != "" {
			wake.Signal(changed)
		}
	})
	if v.arrive() == nil {
		v.serve(ctx, changed)
	}
	m.connected.Store(false)
	m.roster.CutOff()
	v.release()
	return nil
}

func (v *visit) arrive() error {
	_, own := v.conn.ChanSubscribe(relay.Subject(v.Join.Machine, v.workspace.Root, relay.Anyone), v.heard)
	_, all := v.conn.ChanSubscribe(relay.Here.Subject(relay.Anyone), v.heard)
	delay, silent := v.conn.RTT()
	if err := cmp.Or(own, all, silent); err != nil {
		return err
	}
	now := time.Now()
	v.connected.Store(true)
	v.panes, v.beatAt, v.callUntil = v.ownPanes(), now.Add(v.Heartbeat), now.Add(3*delay+v.strangersTime)
	v.roster.Watch(time.Time{})
	v.watch(now)
	v.callRoll(now)
	v.roster.Called(now, true)
	return nil
}

func (v *visit) serve(ctx context.Context, changed <-chan struct{}) {
	alarm := time.NewTimer(0)
	for {
		select {
		case msg := <-v.heard:
			v.hear(time.Now(), msg)
		case post := <-v.posts:
			v.post(post)
		case over := <-v.rollCalls:
			v.callers = append(v.callers, over)
			v.callRoll(time.Now())
		case <-v.rewatch:
			if now := time.Now(); v.watch(now) {
				v.callRoll(now)
			}
		case <-changed:
			v.unlisted = true
		case <-alarm.C:
		case <-v.conn.Alive.Done():
			return
		case <-ctx.Done():
			v.goodbye(errors.Is(context.Cause(ctx), errPrivate))
			return
		}
		if len(v.heard) == 0 || time.Now().After(v.beatAt) { // No window is overdue whose answer is only unread.
			alarm.Reset(time.Until(v.catchUp(time.Now())))
		}
	}
}

// catchUp does what is due, and returns when more will be.
func (v *visit) catchUp(now time.Time) time.Time {
	clock := core.Clock{Now: now}
	if v.unlisted && !clock.Before(v.listAt) {
		v.relist(now)
	}
	if !now.Before(v.beatAt) {
		v.beatAt, v.beatsLeft = now.Add(v.Heartbeat), v.beatsLeft-1
		v.list(v.beatsLeft <= 0)
	}
	clock.Before(v.beatAt)
	if v.tell(&clock, "", v.twinProblem(&clock)); !clock.Before(v.callUntil) && v.roster.Answered(&clock) {
		v.release()
	}
	return clock.Wake
}

// relist tells of any change in this window's panes.
func (v *visit) relist(now time.Time) {
	before := v.panes
	v.panes, v.unlisted, v.listAt = v.ownPanes(), false, now.Add(listPause)
	if !reflect.DeepEqual(before, v.panes) {
		v.list(!sameNames(before, v.panes))
	}
}

func (v *visit) release() {
	v.settle()
	for _, over := range v.callers {
		close(over)
	}
	v.callers = nil
}

// watch listens to every change for as long as anyone wants that, and reports whether it has just begun to.
func (v *visit) watch(now time.Time) (begun bool) {
	switch wanted := v.watchers.Load() > 0; {
	case wanted && v.changes == nil:
		v.changes, _ = v.conn.ChanSubscribe(relay.Changes.Subject(relay.Anyone), v.heard) // It fails only along with the connection.
		v.roster.Watch(now)
		return true
	case !wanted && v.changes != nil:
		_ = v.changes.Unsubscribe()
		v.changes = nil
		v.roster.Watch(time.Time{})
	}
	return false
}

func (v *visit) ownPanes() (shared []protocol.Pane) {
	for _, p := range v.hub.Panes() {
		shared = append(shared, remote.Shared(p))
	}
	return shared
}

func (v *visit) ownList() *remote.List {
	return &remote.List{Workspace: v.workspace.Root, Clock: time.Now(), Panes: v.panes, Beat: v.Heartbeat, Every: max(v.beatsLeft, 1)}
}

// list tells everyone of this window's panes, or only those who watch.
func (v *visit) list(everyone bool) {
	topic := relay.Changes
	if everyone {
		topic, v.beatsLeft = relay.Here, v.roster.Every()
	}
	v.say(topic.Subject(v.Join.Machine), word{List: v.ownList()})
}

func (v *visit) callRoll(now time.Time) {
	v.say(relay.Here.Subject(v.Join.Machine), word{List: v.ownList(), Ask: true})
	v.roster.Called(now, false)
}

func (v *visit) post(post engine.Post) {
	machine, workspace, _ := strings.Cut(post.Window, ":")
	v.say(relay.Subject(machine, workspace, v.Join.Machine), word{Packet: &post.Packet})
	v.roster.Sent(time.Now(), post.Window, post.Packet)
}

func (v *visit) postAll() {
	for range len(v.posts) {
		v.post(<-v.posts)
	}
}

func (v *visit) goodbye(private bool) {
	v.postAll()
	list := v.ownList()
	if list.Gone, list.Private = true, private; private {
		list.Panes = nil
	}
	v.say(relay.Here.Subject(v.Join.Machine), word{List: list})
	_ = v.conn.FlushTimeout(goodbyeTime)
}

// say may lose a word, as the relay may. Whatever matters is repeated until it is answered.
func (v *visit) say(subject string, w word) {
	w.ID = v.ID
	if data, err := json.Marshal(w); err == nil {
		_ = v.conn.Publish(subject, data)
	}
}
