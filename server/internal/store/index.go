package store

import (
	"cmp"

	"wilco/protocol"
	"wilco/server/internal/core/mailbox"
)

// A message is indexed when it is no longer open, or when a search comes before that.
// So a send never waits for the index, and a body goes in once, together with its reply.
const addToIndex = `INSERT INTO words (rowid, tokens) SELECT seq, tokens FROM searchable
	WHERE NOT EXISTS (SELECT 1 FROM words WHERE rowid = seq) AND `

// index goes by what is stored, so it comes last in a write.
func (w *writer) index(m *mailbox.Message) {
	if !m.Open && !m.Erased {
		w.exec(addToIndex+`seq = ?`, m.Seq)
	}
}

func (w *writer) indexOpen() {
	w.exec(addToIndex + `seq IN (SELECT seq FROM messages WHERE open)`)
}

func (w *writer) unindex(m *mailbox.Message) {
	w.exec(`DELETE FROM words WHERE rowid = ?`, m.Seq)
}

// unindexIfChanged compares with the stored message all that is indexed and can change, but for the body.
func (w *writer) unindexIfChanged(m *mailbox.Message) {
	if m.Erased {
		w.unindex(m) // Far quicker, and there may be many.
		return
	}
	turn := cmp.Or(m.Turn, &protocol.Turn{})
	w.exec(`DELETE FROM words WHERE rowid = (SELECT seq FROM messages WHERE seq = ? AND (?, ?, ?, ?) != (target, target_pane,
		coalesce(CAST(record AS TEXT) ->> '$.turn.reply', ''), coalesce(CAST(record AS TEXT) ->> '$.turn.error', '')))`,
		m.Seq, m.To.Name, m.To.Pane, turn.Reply, turn.Error)
}
