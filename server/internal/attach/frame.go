package attach

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
)

// A frame is a kind, a 16-bit big-endian length, and that many bytes.
const (
	headerSize = 3
	maxPayload = 32 << 10
)

type kind byte

const (
	kindData    kind = 'd' // either way: a terminal's bytes
	kindHello   kind = 'h' // to the server, first: a Hello
	kindResize  kind = 's' // to the server: a size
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

// comes reports whether the next frame is of kind k, without waiting for all of it.
func (f frameReader) comes(k kind) bool {
	first, err := f.r.Peek(1)
	return err == nil && kind(first[0]) == k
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

// frameWriter is safe for concurrent use.
type frameWriter struct {
	w   io.Writer
	mu  sync.Mutex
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
	f.mu.Lock()
	defer f.mu.Unlock()
	f.buf = binary.BigEndian.AppendUint16(append(f.buf[:0], byte(k)), uint16(len(payload)))
	f.buf = append(f.buf, payload...)
	_, err := f.w.Write(f.buf)
	return err
}
