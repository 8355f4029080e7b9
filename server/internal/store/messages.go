package store

import (
	"iter"

	"wilco/server/internal/queue"
)

const selectMessages = `SELECT seq, id, sender, target, open, record, body FROM messages JOIN bodies USING (seq) `

func messageColumns(m *queue.Message) []any {
	return []any{&m.Seq, &m.ID, &m.From, &m.To, &m.Open, record{m}, &m.Body}
}

// A message that was cleared from the lists comes back when there is news of it.
func (w *writer) message(m *queue.Message) {
	w.exec(`INSERT INTO messages (seq, id, sender, target, open, finished, record) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (seq) DO UPDATE SET sender = excluded.sender, target = excluded.target, open = excluded.open,
			finished = excluded.finished, cleared = cleared AND record = excluded.record, record = excluded.record`,
		m.Seq, m.ID, m.From, m.To, m.Open, m.Finished(), w.encode(m))
	w.exec(`INSERT OR IGNORE INTO bodies VALUES (?, ?)`, m.Seq, append([]byte{}, m.Body...))
}

// Message returns the message with this id, or nil.
func (s *Store) Message(id string) (*queue.Message, error) {
	return first(query(s, messageColumns, selectMessages+`WHERE id = ?`, id))
}

// A Key ties a sender's own name for a send to the messages that answered it.
type Key struct {
	Sender, Key string
	Messages    []string
	// Request is nil for a key from format 1.
	Request *Request
}

// A Request is what a keyed send asked for, apart from its text.
type Request struct {
	// SenderPane is a pane's id, or empty for the person.
	SenderPane string `json:"senderPane,omitempty"`
	// To is the target as it was written, folded.
	To string `json:"to"`
	// TargetPanes has the id of each message's pane, or is empty there if none was known.
	TargetPanes []string `json:"targetPanes"`
	ReplyTo     string   `json:"replyTo,omitempty"`
	NoSubmit    bool     `json:"noSubmit,omitempty"`
	Now         bool     `json:"now,omitempty"`
}

func (w *writer) key(k Key) {
	w.exec(`INSERT INTO keys VALUES (?, ?, ?, ?)`, k.Sender, k.Key, w.encode(k.Messages), w.encode(k.Request))
}

// Key returns a sender's key, or nil if it has not been used.
func (s *Store) Key(sender, key string) (*Key, error) {
	return first(query(s, func(k *Key) []any { return []any{&k.Sender, &k.Key, record{&k.Messages}, record{&k.Request}} },
		`SELECT sender, key, messages, request FROM keys WHERE sender = ? AND key = ?`, sender, key))
}

// OpenMessages returns the messages that the queue was following, oldest first.
func (s *Store) OpenMessages() ([]*queue.Message, error) {
	return collect(query(s, messageColumns, selectMessages+`WHERE open ORDER BY seq`))
}

// Messages yields the listed messages numbered below before, newest first.
func (s *Store) Messages(before int64) iter.Seq2[*queue.Message, error] {
	return query(s, messageColumns, selectMessages+`WHERE NOT cleared AND seq < ? ORDER BY seq DESC`, before)
}

// LastMessage returns the highest number that a message has.
func (s *Store) LastMessage() (seq int64, err error) {
	err = s.db.QueryRow(`SELECT coalesce(max(seq), 0) FROM messages`).Scan(&seq)
	return seq, s.explain(err)
}

// ClearFinished takes finished messages off the lists, and returns their ids.
// They stay stored, because keys, replies, tasks and other windows refer to them.
func (s *Store) ClearFinished() ([]string, error) {
	rows, err := collect(query(s, func(id *string) []any { return []any{id} },
		`UPDATE messages SET cleared = 1 WHERE NOT cleared AND finished RETURNING id`))
	ids := make([]string, len(rows))
	for i, id := range rows {
		ids[i] = *id
	}
	return ids, err
}
