package store

import "wilco/server/internal/core/engine"

// requestRecord is what a keyed send asked for, apart from its text.
type requestRecord struct {
	To       string `json:"to"`
	ReplyTo  string `json:"replyTo,omitempty"`
	NoAnswer bool   `json:"noAnswer,omitempty"`
	NoSubmit bool   `json:"noSubmit,omitempty"`
	Now      bool   `json:"now,omitempty"`
}

func (w *writer) key(k *engine.Key) {
	w.exec(`INSERT INTO keys VALUES (?, ?, ?, ?, ?)`,
		k.Key, k.Sender.Pane, k.Sender.Name, w.encode(k.Messages), w.encode(requestRecord{k.To, k.ReplyTo, k.NoAnswer, k.NoSubmit, k.Now}))
}

func scanKey(scan scanner) (*engine.Key, error) {
	k, r := new(engine.Key), new(requestRecord)
	err := scan(&k.Key, &k.Sender.Pane, &k.Sender.Name, record{&k.Messages}, record{r})
	k.To, k.ReplyTo, k.NoAnswer, k.NoSubmit, k.Now = r.To, r.ReplyTo, r.NoAnswer, r.NoSubmit, r.Now
	return k, err
}

func (s *Store) key(q engine.FindKey) (*engine.Key, error) {
	return first(query(s, scanKey, `SELECT key, sender_pane, coalesce(name, sender) AS label, messages, request
		FROM keys LEFT JOIN panes ON id = sender_pane
		WHERE key = ?1 AND (sender_pane = ?2 OR label = ?3) ORDER BY sender_pane = ?2 DESC`, q.Key, q.Sender.Pane, q.Sender.Name))
}
