package cli

import (
	"bytes"
	"testing"
	"time"

	"wilco/pty/cast"
)

func TestACastKeepsCharactersThatArriveInPieces(t *testing.T) {
	const text = "é日本🙂\x1b[m"
	var file bytes.Buffer
	tape := castWriter{out: &file}
	for _, b := range []byte(text) {
		if err := tape.write(time.Now(), 80, 24, []byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	recording, err := cast.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	var drawn bytes.Buffer
	for _, event := range recording.Events {
		drawn.WriteString(event.Data)
	}
	if drawn.String() != text || recording.Cols != 80 || recording.Rows != 24 {
		t.Errorf("got %q at %dx%d", &drawn, recording.Cols, recording.Rows)
	}
}
