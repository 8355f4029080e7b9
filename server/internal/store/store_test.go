package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

func open(t *testing.T, path string) *Store {
	t.Helper()
	s := must(Open(path))
	t.Cleanup(func() { s.Close() })
	return s
}

func write(t *testing.T, s *Store, b engine.Write) {
	t.Helper()
	if err := s.write(b); err != nil {
		t.Fatal(err)
	}
}

func withSample(t *testing.T, path string) *Store {
	t.Helper()
	s := open(t, path)
	write(t, s, sample())
	return s
}

func wantMessages(t *testing.T, messages []*mailbox.Message, want ...int64) {
	t.Helper()
	var got []int64
	for _, msg := range messages {
		got = append(got, msg.Seq)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got messages %v, want %v", got, want)
	}
}

func listed(s *Store, before int64) []*mailbox.Message {
	return must(s.messages(engine.ListMessages{Page: engine.NewPage(protocol.PageParams{Before: before}, 8<<20)})).Messages
}

func TestWhatIsWrittenIsThereAfterReopening(t *testing.T) {
	path := scratch(t)
	withSample(t, path).Close()

	s := open(t, path)
	wantStored(t, s, sample())
	wantMessages(t, must(s.Load()).Messages, 2, 3)
	wantMessages(t, listed(s, 4), 3, 2, 1)
	if stored := must(s.Load()); stored.LastMessage != 4 || stored.LastTask != 1 {
		t.Errorf("the last message is %d and the last task %d", stored.LastMessage, stored.LastTask)
	}
}

func TestOnlyItsOwnerCanReadIt(t *testing.T) {
	path := scratch(t)
	withSample(t, path)
	files := must(os.ReadDir(filepath.Dir(path)))
	if len(files) != 3 {
		t.Errorf("want the database and its two side files, got %v", files)
	}
	for _, file := range files {
		if mode := must(file.Info()).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %v", file.Name(), mode)
		}
	}
}

func TestAFullDiskStoresNoPartOfABatch(t *testing.T) {
	s := withSample(t, scratch(t))
	must(s.db.Exec(`PRAGMA max_page_count = 1`)) // It becomes the present size.

	changed := sample().Messages[1]
	changed.Rev++
	long := &mailbox.Message{ID: "m5aaaaaa", Seq: 5, Body: strings.Repeat("x", 100_000)}
	batch := engine.Write{Messages: []*mailbox.Message{changed, long}, Bodies: []*mailbox.Message{long}}
	if err := s.write(batch); err == nil || !strings.Contains(err.Error(), "is full") {
		t.Fatalf("got %v", err)
	}
	wantStored(t, s, sample())
	wantMessages(t, listed(s, math.MaxInt64), 4, 3, 2, 1)

	must(s.db.Exec(`PRAGMA max_page_count = 1000`))
	write(t, s, batch)
}

func TestADamagedRecordIsReported(t *testing.T) {
	s := withSample(t, scratch(t))
	must(s.db.Exec(`UPDATE messages SET record = x'7b22' WHERE seq = 2`))
	if _, err := s.Load(); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestClearedMessagesReturnWithNews(t *testing.T) {
	s := withSample(t, scratch(t))
	if ids := must(s.clearFinished(engine.ClearFinished{Batch: 7})); !slices.Equal(ids, []string{"m1aaaaaa", "m4aaaaaa"}) {
		t.Errorf("cleared %v", ids)
	}
	wantMessages(t, listed(s, math.MaxInt64), 3, 2)
	wantStored(t, s, sample())

	messages := sample().Messages
	messages[3].Rev++
	write(t, s, engine.Write{Messages: messages})
	wantMessages(t, listed(s, math.MaxInt64), 4, 3, 2)

	must(s.clearFinished(engine.ClearFinished{Batch: 8}))
	must(s.unclear(7))
	wantMessages(t, listed(s, math.MaxInt64), 3, 2, 1)
}

// fill gives every field of a value something that is not its zero.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(7)
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]string{"HOME": "/home"}))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(at))
		}
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	}
}

func TestEveryFieldIsStored(t *testing.T) {
	var all engine.Write
	fill(reflect.ValueOf(&all).Elem())
	// Only one end of a message is ever in another window, and no task or key is.
	for _, party := range []*core.Party{&all.Messages[0].To, &all.Tasks[0].Creator, &all.Tasks[0].Assignee, &all.Tasks[0].Deferred.By, &all.Key.Sender} {
		party.Window = ""
	}
	all.Bodies = all.Messages
	s := open(t, scratch(t))
	write(t, s, all)
	wantStored(t, s, all)
}

func TestARenameIsOneRow(t *testing.T) {
	s := withSample(t, scratch(t))
	panes := sample().Panes
	panes[0].Name, panes[1].Name = "chief", "lead"
	write(t, s, engine.Write{Panes: panes})

	m, task := ask[*mailbox.Message](s, engine.FindMessage{ID: "m1aaaaaa"}), ask[*tasks.Task](s, engine.FindTask{Seq: 1})
	key := ask[*engine.Key](s, engine.FindKey{Sender: core.Party{Pane: "p:1", Name: "chief"}, Key: "nightly"})
	got := []string{m.From.Name, m.To.Name, task.Creator.Name, task.Assignee.Name, key.Sender.Name}
	if want := []string{"chief", "réviseur", "chief", "lead", "chief"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if key := ask[*engine.Key](s, engine.FindKey{Sender: core.Party{Pane: "p:2", Name: "lead"}, Key: "nightly"}); key != nil {
		t.Errorf("the key went with the name: %+v", key)
	}
}

func TestPagesOfTheLargestBodiesFitAFrame(t *testing.T) {
	const stored, frame = 10, 8 << 20
	s := open(t, scratch(t))
	for seq := range int64(stored) {
		m := []*mailbox.Message{{ID: fmt.Sprint("m", seq), Seq: seq + 1, Body: strings.Repeat("\x01", 128<<10)}}
		write(t, s, engine.Write{Messages: m, Bodies: m})
	}
	var all []*mailbox.Message
	for page := (engine.Listing{Next: stored + 1}); page.Next != 0; all = append(all, page.Messages...) {
		page = must(s.messages(engine.ListMessages{Page: engine.NewPage(protocol.PageParams{Before: page.Next}, frame)}))
		if size := len(must(json.Marshal(page.Messages))); size > frame/2 {
			t.Errorf("a page takes %d bytes", size)
		}
	}
	wantMessages(t, all, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)
}

func TestWhatIsErasedIsInNoFile(t *testing.T) {
	const stored = 300
	path := scratch(t)
	s := open(t, path)
	text := func(kind string, n int) string { return strings.Repeat(fmt.Sprintf("%s %d;", kind, n), 1+n*n%700) }
	for n := range stored {
		m := []*mailbox.Message{{ID: fmt.Sprint("m", n), Seq: int64(n + 1), Body: text("body", n), Open: true, Status: protocol.StatusFailed, CreatedAt: at.Add(time.Duration(n%3) * time.Hour)}}
		task := &tasks.Task{Seq: int64(n + 1), Details: text("details", n), State: protocol.TaskDone, History: []protocol.TaskEntry{{At: m[0].CreatedAt, Note: text("note", n)}}}
		write(t, s, engine.Write{Messages: m, Bodies: m, Tasks: []*tasks.Task{task}})
		m[0].Open, m[0].Turn = false, &protocol.Turn{Reply: text("reply", n)}
		write(t, s, engine.Write{Messages: m})
	}
	if result := must(s.erase(engine.Erase{Before: at})); result != (protocol.EraseResult{Messages: stored / 3, Tasks: stored / 3}) {
		t.Errorf("erased %+v", result)
	}
	must(s.Answer(engine.Compact{}))

	var disk []byte
	for _, file := range must(os.ReadDir(filepath.Dir(path))) {
		disk = append(disk, must(os.ReadFile(filepath.Join(filepath.Dir(path), file.Name())))...)
	}
	for n := range stored {
		for _, kind := range []string{"body", "reply", "details", "note"} {
			if found := bytes.Contains(disk, fmt.Appendf(nil, "%s %d;", kind, n)); found != (n%3 != 0) {
				t.Fatalf("%s %d is on the disk: %v", kind, n, found)
			}
		}
	}
	if got := len(listed(s, math.MaxInt64)); got == 0 || slices.ContainsFunc(listed(s, math.MaxInt64), func(m *mailbox.Message) bool { return m.Erased }) {
		t.Errorf("%d are listed, or an erased one is", got)
	}
}
