package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"wilco/pty/cast"
)

// castWriter writes an asciicast v2 a whole line at a time, so that it is valid wherever it stops.
type castWriter struct {
	out        io.Writer
	began      time.Time
	cols, rows int
	// partial is the start of a character. JSON cannot hold one without its rest.
	partial []byte
}

func (w *castWriter) write(now time.Time, cols, rows int, output []byte) (err error) {
	switch {
	case w.began.IsZero():
		w.began = now
		err = json.NewEncoder(w.out).Encode(map[string]int{"version": 2, "width": cols, "height": rows})
	case cols != w.cols || rows != w.rows:
		err = w.event(now, cast.Resize, fmt.Sprintf("%dx%d", cols, rows))
	}
	if err != nil {
		return err
	}
	w.cols, w.rows = cols, rows

	w.partial = append(w.partial, output...)
	end := wholeCharacters(w.partial)
	text := string(w.partial[:end])
	w.partial = append(w.partial[:0], w.partial[end:]...)
	return w.event(now, cast.Output, text)
}

func (w *castWriter) event(now time.Time, kind cast.Kind, data string) error {
	return json.NewEncoder(w.out).Encode([]any{now.Sub(w.began).Round(time.Microsecond).Seconds(), kind, data})
}

// wholeCharacters is the length of text without an unfinished character at its end.
func wholeCharacters(text []byte) int {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}
