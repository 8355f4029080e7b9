package remote

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

const (
	// answerTime is how long a window has to answer a packet before it counts as away.
	answerTime = 5 * time.Second
	// RollCallTime is that for a roll call, which a caller is waiting for.
	RollCallTime = 1500 * time.Millisecond
	// Remembered is how long a window that is away can still be written to.
	Remembered = 30 * 24 * time.Hour
	// shutdownTime is how far apart the servers of one machine may stop when that is switched off.
	shutdownTime = time.Minute
	// windowsPerBeat is how many lists a server hears in one heartbeat, at most, unless it is watching.
	windowsPerBeat = 10

	// These bound what one machine can make the others keep.
	maxWindows, maxPanes, maxPathBytes = 256, 2560, 4096
)

// List is what a server tells the other machines about its window.
type List struct {
	Workspace string          `json:"workspace"`
	Clock     time.Time       `json:"clock"`
	Panes     []protocol.Pane `json:"panes,omitempty"`
	// Beat is the time until its next list for those who watch. The others get one in Every.
	Beat  time.Duration `json:"beat,omitempty"`
	Every int           `json:"every,omitempty"`
	// Gone marks the last list of a server that stops, and Private that of a window which is to be forgotten.
	Gone    bool `json:"gone,omitempty"`
	Private bool `json:"private,omitempty"`
}

// Stands returns how long a list counts for those who are not watching. It lets the next go missing.
func (l List) Stands() time.Duration {
	return 2*time.Duration(min(max(l.Every, 1), 10_000))*min(l.Beat, time.Hour) + answerTime
}

// Roster is the windows of other machines, and whether each is there.
type Roster struct {
	windows map[string]*window
	// watchedSince is zero unless every list is being heard.
	watchedSince time.Time
	changed      bool
}

type window struct {
	// Peer has the last list, and when the window was last heard.
	protocol.Peer
	away bool
	// pace has the Beat and Every of that list.
	pace List
	// answerBy is zero unless it has been sent something that needs an answer.
	answerBy time.Time
}

// NewRoster starts from the windows that were seen before, all of which are away until they are heard.
func NewRoster(seen []protocol.Peer) *Roster {
	r := &Roster{windows: map[string]*window{}, changed: true}
	for _, peer := range seen {
		r.windows[core.OnMachine(peer.Machine, peer.Workspace)] = &window{Peer: peer, away: true}
	}
	for _, peer := range seen {
		r.noteAlive(peer.Machine, peer.LastSeen)
	}
	return r
}

// noteAlive stops listing the panes of the windows that were closed while their machine stayed on, as on this one.
func (r *Roster) noteAlive(machine string, at time.Time) {
	for _, w := range r.windows {
		if w.Machine == machine && w.away && w.Panes != nil && !w.atWork() && at.Sub(w.LastSeen) >= shutdownTime {
			w.Panes, r.changed = nil, true
		}
	}
}

// Hear takes any word from a window, and reports whether it had been away. One that is over the limits has no name.
func (r *Roster) Hear(now time.Time, machine, workspace string) (name string, back bool) {
	name = core.OnMachine(machine, workspace)
	w := r.windows[name]
	if w == nil {
		if !path.IsAbs(workspace) || len(workspace) > maxPathBytes || !r.makeRoom(machine) {
			return "", false
		}
		w = &window{Peer: protocol.Peer{Machine: machine, Workspace: workspace}, away: true, pace: List{Beat: time.Minute}}
		r.windows[name] = w
	}
	r.noteAlive(machine, now)
	back, w.away, w.LastSeen, w.answerBy = w.away, false, now, time.Time{}
	r.changed = r.changed || back
	return name, back
}

// makeRoom reports whether a machine can have another window, for which it may forget the one that has been away longest.
func (r *Roster) makeRoom(machine string) bool {
	if windows, _ := r.count(machine); windows < maxWindows {
		return true
	}
	oldest := ""
	for name, w := range r.windows {
		if w.Machine == machine && w.away && (oldest == "" || w.LastSeen.Before(r.windows[oldest].LastSeen)) {
			oldest = name
		}
	}
	delete(r.windows, oldest)
	return oldest != ""
}

// Has reports a window that has not been forgotten.
func (r *Roster) Has(name string) bool { return r.windows[name] != nil }

// List takes the list of a window that has just been heard, and returns what to remember of it.
func (r *Roster) List(name string, list List) protocol.Peer {
	w := r.windows[name]
	_, others := r.count(w.Machine)
	var panes []protocol.Pane
	for _, p := range list.Panes[:min(len(list.Panes), max(0, maxPanes-others+len(w.Panes)))] {
		p = Shared(p)
		if p.ID, p.Machine = paneOn(w.Machine, p.ID), w.Machine; list.Gone {
			p.Activity = protocol.ActivityExited
		}
		panes = append(panes, p)
	}
	r.changed = r.changed || list.Gone || list.Private || !reflect.DeepEqual(panes, w.Panes)
	w.Panes, w.away, w.pace = panes, list.Gone, List{Beat: list.Beat, Every: list.Every}
	if list.Private {
		delete(r.windows, name)
	}
	return w.Peer
}

func (r *Roster) count(machine string) (windows, panes int) {
	for _, w := range r.windows {
		if w.Machine == machine {
			windows, panes = windows+1, panes+len(w.Panes)
		}
	}
	return windows, panes
}

// Sent notes a packet for a window. All but an ack are answered.
func (r *Roster) Sent(now time.Time, name string, packet protocol.Packet) {
	if w := r.windows[name]; w != nil && !w.away && packet.Ack == nil {
		w.expect(now.Add(answerTime))
	}
}

// Called notes a roll call. A connection's first also waits for each window that had agents running when it was last seen.
func (r *Roster) Called(now time.Time, first bool) {
	for _, w := range r.windows {
		if !w.away || first && w.atWork() {
			w.expect(now.Add(RollCallTime))
		}
	}
}

func (w *window) atWork() bool {
	return slices.ContainsFunc(w.Panes, func(p protocol.Pane) bool { return p.Activity != protocol.ActivityExited })
}

func (w *window) expect(by time.Time) {
	if w.answerBy.IsZero() || by.Before(w.answerBy) {
		w.answerBy = by
	}
}

// Answered reports that every window has answered what it was asked, or has had its time.
func (r *Roster) Answered(clock *core.Clock) bool {
	for _, w := range r.windows {
		if clock.Before(w.answerBy) {
			return false
		}
	}
	return true
}

// CutOff is for a lost connection, without which no window is in reach.
func (r *Roster) CutOff() {
	for _, w := range r.windows {
		r.changed, w.away, w.answerBy = r.changed || !w.away, true, time.Time{}
	}
}

// Watch says since when every list has been heard, or with zero that they no longer are.
func (r *Roster) Watch(since time.Time) { r.watchedSince = since }

// Every returns how many heartbeats to leave between two lists for those who are not watching.
// It grows with the number of windows, so that what each one hears does not.
func (r *Roster) Every() int {
	present := 0
	for _, w := range r.windows {
		if !w.away {
			present++
		}
	}
	return 1 + present/windowsPerBeat
}

// Review finds the windows that are overdue, and reports whether [Roster.Peers] has changed since the last time.
func (r *Roster) Review(clock *core.Clock) (changed bool) {
	for name, w := range r.windows {
		switch {
		case w.away && !clock.Before(w.LastSeen.Add(Remembered)):
			delete(r.windows, name)
			r.changed = true
		case !w.away && !clock.Before(r.due(w)):
			w.away, r.changed = true, true
		}
	}
	changed, r.changed = r.changed, false
	return changed
}

// due returns when a window that stays silent counts as away.
func (r *Roster) due(w *window) time.Time {
	from, pace := w.LastSeen, w.pace
	if !r.watchedSince.IsZero() {
		if pace.Every = 1; r.watchedSince.After(from) {
			from = r.watchedSince
		}
	}
	due := from.Add(pace.Stands())
	if !w.answerBy.IsZero() && w.answerBy.Before(due) {
		return w.answerBy
	}
	return due
}

// Peers returns the windows in order.
func (r *Roster) Peers() (peers []protocol.Peer) {
	for _, name := range slices.Sorted(maps.Keys(r.windows)) {
		w := r.windows[name]
		peer := protocol.Peer{Machine: w.Machine, Workspace: w.Workspace, Panes: append([]protocol.Pane{}, w.Panes...)}
		if w.away {
			peer.LastSeen = w.LastSeen
			for i, p := range w.Panes {
				peer.Panes[i] = whileAway(p, w.LastSeen)
			}
		}
		peers = append(peers, peer)
	}
	return peers
}

// whileAway claims no state for a pane.
func whileAway(p protocol.Pane, lastSeen time.Time) protocol.Pane {
	return protocol.Pane{
		ID: p.ID, Name: p.Name, Agent: p.Agent, Foreground: p.Foreground, Cwd: p.Cwd, Folder: p.Folder, Branch: p.Branch, CreatedAt: p.CreatedAt,
		Activity: protocol.ActivityUnknown, Delivery: protocol.Delivery{State: protocol.Unknown}, Machine: p.Machine, LastSeen: lastSeen,
	}
}
