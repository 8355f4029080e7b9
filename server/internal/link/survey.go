package link

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/paths"
)

// Survey calls the roll once, from no window, and returns the windows of the other machines.
// If the relay cannot be used, they are as they were last seen, and the error says why.
func Survey(ctx context.Context, home paths.Home, terms Terms) ([]protocol.Peer, error) {
	terms.Heartbeat = time.Minute // It is gone before its first.
	m := (&Machines{workspace: paths.Workspace{Home: home}, log: zap.NewNop(), hub: noWindow{}}).newMember(terms)
	m.strangersTime = remote.RollCallTime // It has no later chance to hear of them.
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	var peers []protocol.Peer
	m.settle = func() {
		if ctx.Err() == nil {
			peers = m.roster.Peers()
			leave()
		}
	}
	if err := m.visit(ctx); err != nil {
		return m.roster.Peers(), err
	}
	if m.standing.Problem != "" {
		return peers, errors.New(m.standing.Problem)
	}
	return peers, nil
}

type noWindow struct{}

func (noWindow) SetPeers([]protocol.Peer)                     {}
func (noWindow) SetMachines(engine.Machines)                  {}
func (noWindow) Reconnected(string, time.Time)                {}
func (noWindow) Receive(protocol.Packet)                      {}
func (noWindow) Panes() []protocol.Pane                       { return nil }
func (noWindow) Follow(context.Context, func(protocol.Event)) {}
