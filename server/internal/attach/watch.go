package attach

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
)

// Watch passes on what a pane draws, starting with its whole screen, until the
// agent ends, ctx ends or draw fails. It never types or resizes, and it closes conn.
func Watch(ctx context.Context, conn net.Conn, hello Hello, draw func(cols, rows int, output []byte) error) (Ending, error) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := (&frameWriter{w: conn}).json(kindHello, hello); err != nil {
		return Ending{}, fmt.Errorf("cannot greet the server: %w", err)
	}
	var s size
	ending, err := frameReader{conn}.ending(func(k kind, payload []byte) error {
		switch k {
		case kindResize:
			return json.Unmarshal(payload, &s)
		case kindData:
			return draw(s.Cols, s.Rows, payload)
		}
		return nil
	})
	if ending.Reason == Lost && ctx.Err() != nil {
		ending.Reason = Detached
	}
	return ending, err
}

// watcher returns a function that sends output, behind the pane's size whenever that is new.
// The size may run ahead of the bytes for an earlier one, but a resize always ends in a fresh snapshot.
func watcher(out *frameWriter, measure func() size) func([]byte) error {
	var told size
	return func(output []byte) error {
		if now := measure(); now != told {
			told = now
			if err := out.json(kindResize, now); err != nil {
				return err
			}
		}
		return out.data(output)
	}
}
