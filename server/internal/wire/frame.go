package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// maxHeaderLines bounds a header, as the reader's buffer bounds each of its lines.
const maxHeaderLines = 16

var errHeader = errors.New(`a frame must begin with "Content-Length: N" and an empty line`)

// WriteFrame writes message as JSON behind its header, in one write.
func WriteFrame(w io.Writer, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = w.Write(append(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(body)), body...))
	return err
}

// ReadFrame reads one frame of at most limit bytes into message.
func ReadFrame(r *bufio.Reader, limit int64, message any) error {
	length, err := readHeader(r)
	if err != nil {
		return err
	}
	if length > limit {
		return fmt.Errorf("a frame of %d bytes is over the limit of %d", length, limit)
	}
	body, err := readBody(r, length)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, message)
}

// readHeader returns the length of the body that follows. It takes any letter
// case, bare line feeds, and a line end left over after the last body.
func readHeader(r *bufio.Reader) (int64, error) {
	length := int64(-1)
	for range maxHeaderLines {
		line, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return 0, errHeader
		} else if err != nil {
			return 0, err
		}
		line = bytes.TrimSpace(line)
		name, value, isField := bytes.Cut(line, []byte(":"))
		switch {
		case len(line) == 0:
			if length >= 0 {
				return length, nil
			}
		case !isField || line[0] == '{':
			return 0, errHeader
		case bytes.EqualFold(name, []byte("Content-Length")):
			length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64)
			if err != nil || length < 0 {
				return 0, errHeader
			}
		}
	}
	return 0, errHeader
}

// readBody takes memory as bytes arrive, not on the header's word.
func readBody(r io.Reader, length int64) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, length))
	if err == nil && int64(len(body)) < length {
		err = io.ErrUnexpectedEOF
	}
	return body, err
}
