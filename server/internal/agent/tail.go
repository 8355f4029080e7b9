package agent

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"time"
)

const (
	// maxLine leaves room for a prompt with pasted images. A longer record is skipped.
	maxLine = 16 << 20
	// maxBacklog bounds the time and memory of one read. What lies further from the end is skipped.
	maxBacklog = 2 * maxLine
	// markSize is how much of the last line is kept, to tell later that it is still there.
	markSize = 256
)

// tail is a reader's place in a file of lines. It holds no descriptor, and the zero tail is at the start.
type tail struct {
	offset int64
	// mark is what precedes offset. If it has gone, the file was truncated or replaced.
	mark []byte
	// skipping reports that offset is inside a line that will not be used.
	skipping bool
	// rewrites counts the times that the reader had to start over.
	rewrites int
	// fromTop is for a reader that wants the first lines, and stops early.
	fromTop bool
}

// read passes on the lines that were completed since the last call, while each returns true.
// It starts over in a file that was rewritten. A line is valid only during its call.
func (t *tail) read(path string, each func(line []byte) bool) error {
	file, info, err := openFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !bytes.Equal(t.mark, markAt(file, t.offset)) {
		*t = tail{rewrites: t.rewrites + 1}
	}
	if recent := info.Size() - maxBacklog; recent > t.offset && !t.fromTop {
		t.offset, t.skipping = recent, true
	}
	if _, err := file.Seek(t.offset, io.SeekStart); err != nil {
		return err
	}
	defer func() { t.mark = markAt(file, t.offset) }()

	reader := bufio.NewReader(io.LimitReader(file, min(info.Size()-t.offset, maxBacklog)))
	var line []byte
	for {
		chunk, err := reader.ReadSlice('\n')
		line = append(line, chunk...)
		t.skipping = t.skipping || len(line) > maxLine
		complete, wanted := err == nil, !t.skipping
		if complete || t.skipping {
			t.offset += int64(len(line))
			if wanted && !each(line) {
				return nil
			}
			line, t.skipping = line[:0], !complete
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// endOf returns the place after all that a file has, and when the file was last written.
func endOf(path string) (tail, time.Time) {
	file, info, err := openFile(path)
	if err != nil {
		return tail{}, time.Time{}
	}
	defer file.Close()
	return tail{offset: info.Size(), mark: markAt(file, info.Size())}, info.ModTime()
}

func markAt(file *os.File, offset int64) []byte {
	mark := make([]byte, min(offset, markSize))
	n, _ := file.ReadAt(mark, offset-int64(len(mark)))
	return mark[:n]
}
