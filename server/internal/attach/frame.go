package attach

import (
	"bufio"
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
	kindWelcome kind = 'w' // to the client: the server is about to draw on its terminal
	kindData    kind = 'd' // to a watcher: output
	kindResize  kind = 's' // a size: the viewer's to the server, the pane's to a watcher
	kindRefusal kind = 'r' // to the client, in place of all else: a protocol.Error
	kindEnding  kind = 'e' // to the client, last: an Ending
)

type size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

type frameReader struct{ r *bufio.Reader }

func newFrameReader(r io.Reader) frameReader {
	return frameReader{bufio.NewReaderSize(r, headerSize+maxPayload)}
}

// next returns a frame whose payload is valid until the next call.
func (f frameReader) next() (kind, []byte, error) {
	header, err := f.r.Peek(headerSize)
	if err != nil {
		return 0, nil, err
	}
	n := int(binary.BigEndian.Uint16(header[1:]))
	if n > maxPayload {
		return 0, nil, fmt.Errorf("a frame of %d bytes is over the limit of %d", n, maxPayload)
	}
	frame, err := f.r.Peek(headerSize + n)
	if err != nil {
		return 0, nil, err
	}
	_, err = f.r.Discard(len(frame))
	return kind(frame[0]), frame[headerSize:], err
}

// ending reads frames up to the last, and gives the others to handle.
func (f frameReader) ending(handle func(kind, []byte) error) (ending Ending, err error) {
	for err == nil {
		k, payload, gone := f.next()
		switch {
		case gone != nil:
			return Ending{Reason: ServerGone}, nil //nolint:nilerr // that is what a failed read means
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
