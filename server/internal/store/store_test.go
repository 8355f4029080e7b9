package store

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/server/internal/queue"
)

func open(t *testing.T, path string) *Store {
	t.Helper()
	s := must(Open(path))
	t.Cleanup(func() { s.Close() })
	return s
}

func write(t *testing.T, s *Store, b Batch) {
	t.Helper()
	if err := s.Write(b); err != nil {
		t.Fatal(err)
	}
}

func withSample(t *testing.T, path string) *Store {
	t.Helper()
	s := open(t, path)
	write(t, s, sample())
	return s
}

func wantMessages(t *testing.T, messages []*queue.Message, want ...int64) {
	t.Helper()
	var got []int64
	for _, msg := range messages {
		got = append(got, msg.Seq)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got messages %v, want %v", got, want)
	}
}

func TestWhatIsWrittenIsThereAfterReopening(t *testing.T) {
	path := scratch(t)
	withSample(t, path).Close()

	s := open(t, path)
	wantSample(t, s)
	wantMessages(t, must(s.OpenMessages()), 2, 3)
	wantMessages(t, must(collect(s.Messages(4))), 3, 2, 1)
	if message, task := must(s.LastMessage()), must(s.LastTask()); message != 4 || task != 1 {
		t.Errorf("the last message is %d and the last task %d", message, task)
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
	batch := Batch{Messages: []*queue.Message{changed, {ID: "m5aaaaaa", Seq: 5, Body: strings.Repeat("x", 100_000)}}}
	if err := s.Write(batch); err == nil || !strings.Contains(err.Error(), "is full") {
		t.Fatalf("got %v", err)
	}
	wantSample(t, s)
	wantMessages(t, must(collect(s.Messages(math.MaxInt64))), 4, 3, 2, 1)

	must(s.db.Exec(`PRAGMA max_page_count = 1000`))
	write(t, s, batch)
}

func TestADamagedRecordIsReported(t *testing.T) {
	s := withSample(t, scratch(t))
	must(s.db.Exec(`UPDATE messages SET record = x'7b22' WHERE seq = 2`))
	if _, err := s.OpenMessages(); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestClearedMessagesReturnWithNews(t *testing.T) {
	s := withSample(t, scratch(t))
	if ids := must(s.ClearFinished()); !slices.Equal(ids, []string{"m1aaaaaa", "m4aaaaaa"}) {
		t.Errorf("cleared %v", ids)
	}
	wantMessages(t, must(collect(s.Messages(math.MaxInt64))), 3, 2)
	wantSample(t, s)

	messages := sample().Messages
	messages[3].Rev++
	write(t, s, Batch{Messages: messages})
	wantMessages(t, must(collect(s.Messages(math.MaxInt64))), 4, 3, 2)
}

func TestARenameLeavesAnEarlierPanesMessages(t *testing.T) {
	s := withSample(t, scratch(t))
	write(t, s, Batch{Rename: &Rename{From: "lead", To: "chief", AfterMessage: 1}})

	got := []string{must(s.Message("m1aaaaaa")).From, must(s.Message("m4aaaaaa")).To, must(s.Task(1)).Creator}
	if want := []string{"lead", "chief", "chief"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if must(s.Key("chief", "nightly")) == nil {
		t.Error("the key did not follow its sender")
	}
}
