package link

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/paths"
)

// saveEvery bounds how far off "last seen" is after a restart.
const saveEvery = time.Minute

// seen is the folder in which this machine's servers remember other machines' windows, so that one
// which is away can be written to from any workspace. It is only a cache, so its faults are passed over.
type seen struct {
	workspace paths.Workspace
	saved     map[string]protocol.Peer
}

func (s seen) file(window string) string {
	return filepath.Join(s.workspace.Home.Seen(), paths.Digest(window)+entrySuffix)
}

func (s seen) all(now time.Time) (peers []protocol.Peer) {
	files, _ := os.ReadDir(s.workspace.Home.Seen())
	for _, file := range files {
		var peer protocol.Peer
		path := filepath.Join(s.workspace.Home.Seen(), file.Name())
		switch data, _ := os.ReadFile(path); {
		case json.Unmarshal(data, &peer) != nil || path != s.file(core.OnMachine(peer.Machine, peer.Workspace)):
		case now.Sub(peer.LastSeen) > remote.Remembered:
			_ = os.Remove(path)
		default:
			peers = append(peers, peer)
		}
	}
	return peers
}

// note gives the roster a window's list, and brings the folder up to date with that.
func (s seen) note(roster *remote.Roster, window string, list remote.List) {
	peer := roster.List(window, list)
	last, known := s.saved[window]
	if known && !list.Gone && peer.LastSeen.Sub(last.LastSeen) < saveEvery && sameNames(peer.Panes, last.Panes) {
		return
	}
	if s.saved[window] = peer; roster.Has(window) && os.MkdirAll(s.workspace.Home.Seen(), 0o700) == nil {
		_ = putJSON(s.file(window), s.workspace.Key, peer)
	}
	for window := range s.saved {
		if !roster.Has(window) {
			delete(s.saved, window)
			_ = os.Remove(s.file(window))
		}
	}
}

func sameNames(a, b []protocol.Pane) bool {
	return slices.EqualFunc(a, b, func(a, b protocol.Pane) bool { return a.ID == b.ID && a.Name == b.Name })
}
