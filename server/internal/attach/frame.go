package attach

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"wilco/protocol"
)

// A frame is a kind, a 16-bit big-endian length, and that many bytes.
const (
	headerSize = 3
	maxPayload = 32 << 10
)

type kind byte

const (
	kindHello   kind = 'h' // to the server, first: a Hello, with the terminal's descriptor unless from a watcher
	kindWelcome kind = 'w' // to the client: its terminal is about to be drawn on
	kindData    kind = 'd' // to a watcher: output
	kindResize  kind = 's' // a size: the viewer's to the server, the pane's to a watcher
	kindRefusal kind = 'r' // to the client, in place of all else: a protocol.Error
	kindEnding  kind = 'e' // to the client, last: an Ending
)

type size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// A frameReader reads nothing ahead, so a connection can be passed on between two frames.
type frameReader struct{ r io.Reader }

func (f frameReader) next() (kind, []byte, error) {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(f.r, header); err != nil {
		return 0, nil, err
	}
	n := int(binary.BigEndian.Uint16(header[1:]))
	if n > maxPayload {
		return 0, nil, fmt.Errorf("a frame of %d bytes is over the limit of %d", n, maxPayload)
	}
	payload := make([]byte, n)
	_, err := io.ReadFull(f.r, payload)
	return kind(header[0]), payload, err
}

// ending reads frames up to the last, and gives the others to handle.
func (f frameReader) ending(handle func(kind, []byte) error) (ending Ending, err error) {
	for err == nil {
		k, payload, gone := f.next()
		switch {
		case gone != nil:
			return Ending{Reason: Lost}, nil //nolint:nilerr // that is what a failed read means
		case k == kindEnding:
			err = json.Unmarshal(payload, &ending)
			return ending, err
		case k == kindRefusal:
			refusal := new(protocol.Error)
			err = cmp.Or[error](json.Unmarshal(payload, refusal), refusal)
		default:
			err = handle(k, payload)
		}
	}
	return ending, err
}

type frameWriter struct {
	w   io.Writer
	buf []byte
}

func (f *frameWriter) data(p []byte) error {
	for piece := range slices.Chunk(p, maxPayload) {
		if err := f.frame(kindData, piece); err != nil {
			return err
		}
	}
	return nil
}

func (f *frameWriter) json(k kind, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(payload) > maxPayload {
		return fmt.Errorf("a frame of %d bytes is over the limit of %d", len(payload), maxPayload)
	}
	return f.frame(k, payload)
}

func (f *frameWriter) frame(k kind, payload []byte) error {
	f.buf = binary.BigEndian.AppendUint16(append(f.buf[:0], byte(k)), uint16(len(payload)))
	f.buf = append(f.buf, payload...)
	_, err := f.w.Write(f.buf)
	return err
}
