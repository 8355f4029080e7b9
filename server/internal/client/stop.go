package client

import (
	"context"
	"errors"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/holder"
)

// Stop shuts the server down, whichever protocol it speaks, and waits until it has ended its agents and
// closed its database. Agents whose server has crashed or hangs get a new one for that.
func Stop(ctx context.Context, o Options) error {
	socket, workspace, err := o.locate()
	if err != nil {
		return err
	}
	stop := func(l *link) error {
		if l.dropsDrafts() {
			_ = l.saveDrafts(ctx) // A stop is never refused.
		}
		_, err := callOn(ctx, l, protocol.Shutdown, protocol.Empty{})
		return err
	}
	err = shutDown(ctx, socket, o, stop)
	if err != nil && !errors.Is(err, ErrNoServer) || workspace == nil || len(holder.Running(socket)) == 0 {
		return err
	}
	l, err := start(ctx, *workspace, o, func() error { return nil })
	if err != nil {
		return err
	}
	l.close()
	return shutDown(ctx, socket, o, stop)
}

// Restart replaces the server with this program's, which takes up its agents. No other client starts one in between.
func Restart(ctx context.Context, o Options) error {
	socket, workspace, err := o.locate()
	if err != nil {
		return err
	}
	var paused bool
	handOver := func(l *link) (err error) {
		if l.dropsDrafts() {
			paused, err = l.windDown(ctx)
		}
		if err == nil {
			_, err = callOn(ctx, l, protocol.HandOver, protocol.Empty{})
		}
		return err
	}
	leave := func() error {
		if err := shutDown(ctx, socket, o, handOver); !errors.Is(err, ErrNoServer) {
			return err
		}
		return nil
	}
	if workspace == nil {
		return leave()
	}
	l, err := start(ctx, *workspace, o, leave)
	if err != nil {
		return err
	}
	defer l.close()
	if paused {
		_, err = callOn(ctx, l, protocol.WindowResume, protocol.Empty{})
	}
	return err
}

// shutDown kills a server that hangs, which costs nothing that is stored or has a holder.
func shutDown(ctx context.Context, socket string, o Options, ask func(*link) error) error {
	l, err := dial(ctx, socket, nil)
	if err != nil {
		return err
	}
	defer l.close()
	server, _ := pty.Describe(l.pid)
	if err = l.handshake(ctx, o); err == nil || protocol.Refused(err, protocol.CodeVersionMismatch) {
		err = ask(l)
	}
	if protocol.Refused(err, protocol.CodeMethodNotFound) || protocol.Refused(err, protocol.CodeVersionMismatch) {
		_, err = callOn(ctx, l, protocol.Shutdown, protocol.Empty{}) // Its agents have no holders, and are resumed afterwards.
	}
	if _, hangs := errors.AsType[*Hang](err); hangs && o.Token == "" && server.Running() {
		pty.Kill([]pty.Process{server})
	} else if err != nil && !errors.Is(err, ErrDisconnected) {
		return err
	}
	select {
	case <-l.conn.DisconnectNotify():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
