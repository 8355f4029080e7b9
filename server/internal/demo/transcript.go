package demo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Record is one line of a transcript.
type Record struct {
	At   time.Time  `json:"at"`
	Type RecordType `json:"type"`
	Text string     `json:"text,omitempty"`
}

// RecordType says what happened.
type RecordType string

// The types of record.
const (
	// Enqueued and Dequeued: a prompt joined or left the agent's queue, which ends with the process.
	Enqueued RecordType = "enqueue"
	Dequeued RecordType = "dequeue"
	// Prompted: a turn began with this text.
	Prompted RecordType = "prompt"
	// Asked: a permission prompt opened, for this command.
	Asked RecordType = "ask"
	// Approved and Denied: a key answered the permission prompt.
	Approved RecordType = "approved"
	Denied   RecordType = "denied"
	// Ended: the turn is over, with this reply.
	Ended       RecordType = "end"
	Interrupted RecordType = "interrupt"
)

// EnvDir names the variable that moves the folder of transcripts.
const EnvDir = "WILCO_DEMO_DIR"

// ReadTranscript returns the whole lines of a transcript, which is "<conversation>.jsonl" in that folder.
func ReadTranscript(path string) ([]Record, error) {
	data, err := os.ReadFile(path)
	var records []Record
	for line := range bytes.Lines(data) {
		var r Record
		if json.Unmarshal(line, &r) == nil {
			records = append(records, r)
		}
	}
	return records, err
}

// openTranscript returns the conversation's file, ready for appending, and what it holds already.
func openTranscript(o options) (*os.File, []Record, error) {
	path := o.transcript
	switch {
	case path != "":
	case o.conversation == "":
		path = os.DevNull
	case filepath.Base(o.conversation) != o.conversation:
		return nil, nil, fmt.Errorf("the conversation %q must be a plain name, without a slash", o.conversation)
	default:
		dir := cmp.Or(os.Getenv(EnvDir), filepath.Join(os.Getenv("HOME"), ".cache", "wilco-demo"))
		path = filepath.Join(dir, o.conversation+".jsonl")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	past, err := ReadTranscript(path)
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, past, nil
}

// write appends records in one write, so that a killed agent leaves all of them or none.
func write(w io.Writer, records []Record, now time.Time) error {
	if len(records) == 0 {
		return nil
	}
	var lines bytes.Buffer
	for _, r := range records {
		r.At = now
		if err := json.NewEncoder(&lines).Encode(r); err != nil {
			return err
		}
	}
	_, err := w.Write(lines.Bytes())
	return err
}
