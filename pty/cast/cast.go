// Package cast reads terminal recordings in the asciicast v2 format.
// It must not know what the recorded bytes mean.
package cast

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Kind says what an Event records.
type Kind string

// The kinds that the format defines. Others are passed on as they are.
const (
	Output Kind = "o"
	Input  Kind = "i"
	Resize Kind = "r"
	Marker Kind = "m"
)

// Event is one thing that happened to the terminal.
type Event struct {
	At         time.Duration // since the recording began
	Kind       Kind
	Data       string
	Cols, Rows int // the new size, for a Resize
}

// Recording is a terminal's first size and all that followed.
type Recording struct {
	Cols, Rows int
	Events     []Event
}

// Open reads the recording in a file, plain or compressed with gzip.
func Open(path string) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rec, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rec, nil
}

// Read reads a recording, plain or compressed with gzip.
func Read(r io.Reader) (*Recording, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}

	dec := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	var header struct{ Version, Width, Height int }
	if err := dec.Decode(&header); err != nil {
		return nil, fmt.Errorf("not an asciicast: %w", err)
	}
	if header.Version != 2 {
		return nil, errors.New("not an asciicast of version 2")
	}
	if err := checkSize(header.Width, header.Height); err != nil {
		return nil, err
	}

	rec := &Recording{Cols: header.Width, Rows: header.Height}
	for {
		event, err := readEvent(dec)
		if errors.Is(err, io.EOF) {
			return rec, nil
		}
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", len(rec.Events)+1, err)
		}
		rec.Events = append(rec.Events, event)
	}
}

func readEvent(dec *json.Decoder) (Event, error) {
	var e Event
	var seconds float64
	fields := []any{&seconds, &e.Kind, &e.Data}
	if err := dec.Decode(&fields); err != nil {
		return e, err
	}
	if len(fields) != 3 {
		return e, errors.New("want [time, kind, data]")
	}
	e.At = time.Duration(seconds * float64(time.Second))
	if e.Kind == Resize {
		if _, err := fmt.Sscanf(e.Data, "%dx%d", &e.Cols, &e.Rows); err != nil {
			return e, fmt.Errorf("size %q is not COLSxROWS", e.Data)
		}
		return e, checkSize(e.Cols, e.Rows)
	}
	return e, nil
}

// maxSize keeps a damaged file from asking for a screen that fills the memory.
const maxSize = 2000

func checkSize(cols, rows int) error {
	if min(cols, rows) < 1 || max(cols, rows) > maxSize {
		return fmt.Errorf("size %dx%d is not between 1x1 and %dx%[3]d", cols, rows, maxSize)
	}
	return nil
}
