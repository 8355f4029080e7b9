package store

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
)

// messageRecord is the part of a message that no query needs.
type messageRecord struct {
	Rev       int                `json:"rev"`
	CreatedAt time.Time          `json:"createdAt"`
	ReplyTo   string             `json:"replyTo,omitempty"`
	Thread    string             `json:"thread,omitempty"`
	Task      string             `json:"task,omitempty"`
	NoSubmit  bool               `json:"noSubmit,omitempty"`
	Now       bool               `json:"now,omitempty"`
	NoAnswer  bool               `json:"noAnswer,omitempty"`
	Command   bool               `json:"command,omitempty"`
	DroppedAt time.Time          `json:"droppedAt,omitzero"`
	Notice    protocol.Notice    `json:"notice,omitempty"`
	About     string             `json:"about,omitempty"`
	Remote    remoteRecord       `json:"remote,omitzero"`
	Cause     string             `json:"cause,omitempty"`
	Hops      int                `json:"hops,omitempty"`
	NotBefore time.Time          `json:"notBefore,omitzero"`
	ForTask   bool               `json:"forTask,omitempty"`
	Deferred  bool               `json:"deferred,omitempty"`
	Noticed   protocol.Hold      `json:"noticed,omitempty"`
	Called    bool               `json:"called,omitempty"`
	Resent    bool               `json:"resent,omitempty"`
	Recalled  string             `json:"recalled,omitempty"`
	Status    protocol.Status    `json:"status"`
	Wait      waitRecord         `json:"wait,omitzero"`
	Reason    protocol.Reason    `json:"reason,omitempty"`
	Detail    string             `json:"detail,omitempty"`
	Route     protocol.Route     `json:"route,omitempty"`
	Delivery  *protocol.Delivery `json:"delivery,omitempty"`
	Rule      string             `json:"rule,omitempty"`
	Turn      *protocol.Turn     `json:"turn,omitempty"`
	Timeline  []protocol.Change  `json:"timeline"`
}

type waitRecord struct {
	Hold   protocol.Hold   `json:"hold"`
	Detail string          `json:"detail,omitempty"`
	Ahead  int             `json:"ahead,omitempty"`
	Remedy protocol.Action `json:"remedy,omitempty"`
}

type remoteRecord struct {
	Workspace  string        `json:"workspace"`
	Inbound    bool          `json:"inbound,omitempty"`
	Rev        int           `json:"rev,omitempty"`
	Cancelling bool          `json:"cancelling,omitempty"`
	Expires    time.Time     `json:"expires,omitzero"`
	Promised   time.Duration `json:"promised,omitempty"`
}

// A message that was cleared from the lists comes back when there is news of it, unless it was erased.
func (w *writer) message(m *mailbox.Message) {
	r := messageRecord{
		Rev: m.Rev, CreatedAt: m.CreatedAt, ReplyTo: m.ReplyTo, Thread: m.Thread, Task: m.Task, NoSubmit: m.NoSubmit, Now: m.Now,
		Notice: m.Notice, About: m.About, Cause: m.Cause, Hops: m.Hops, NotBefore: m.NotBefore, Noticed: m.Noticed, Resent: m.Resent,
		Recalled: m.Recalled, Status: m.Status, Wait: waitRecord(m.Wait), Reason: m.Reason, Detail: m.Detail, Route: m.Route,
		Delivery: m.Delivery, Rule: m.Rule, Turn: m.Turn, Timeline: m.Timeline, NoAnswer: m.NoAnswer, Command: m.Command, DroppedAt: m.DroppedAt,
		Called: m.Called, ForTask: m.ForTask, Deferred: m.Deferred,
		Remote: remoteRecord{m.From.Window + m.To.Window, m.Inbound(), m.Link.Reported, m.Link.Cancelling, m.Link.Expires, m.Link.Promised},
	}
	w.exec(`INSERT INTO messages (seq, id, sender, sender_pane, target, target_pane, open, finished, erased, attention, created, record)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (seq) DO UPDATE SET target = excluded.target, target_pane = excluded.target_pane, open = excluded.open,
			finished = excluded.finished, erased = excluded.erased, attention = excluded.attention, record = excluded.record,
			cleared = max(excluded.erased, iif(CAST(record AS TEXT) ->> 'rev' = ?, cleared, 0))`,
		m.Seq, m.ID, m.From.Name, m.From.Pane, m.To.Name, m.To.Pane, m.Open, m.Finished(), m.Erased, m.NeedsPerson(), m.CreatedAt.UnixMilli(), w.encode(r), m.Rev)
}

func (w *writer) body(m *mailbox.Message) {
	w.exec(`INSERT OR REPLACE INTO bodies VALUES (?, ?)`, m.Seq, append([]byte{}, m.Body...))
}

// A party has the present name of its pane, and otherwise the one that it was stored with.
const (
	messageColumns = `SELECT seq, m.id, coalesce(s.name, sender), sender_pane, coalesce(t.name, target), target_pane, open, erased, m.record, body `
	messageTables  = `messages m JOIN bodies USING (seq) LEFT JOIN panes s ON s.id = sender_pane LEFT JOIN panes t ON t.id = target_pane `
	selectMessages = messageColumns + `FROM ` + messageTables
)

func scanMessage(scan scanner) (*mailbox.Message, error) {
	m, r := new(mailbox.Message), new(messageRecord)
	err := scan(&m.Seq, &m.ID, &m.From.Name, &m.From.Pane, &m.To.Name, &m.To.Pane, &m.Open, &m.Erased, record{r}, &m.Body)
	m.Rev, m.CreatedAt, m.ReplyTo, m.Thread, m.Task, m.NoSubmit, m.Now = r.Rev, r.CreatedAt, r.ReplyTo, r.Thread, r.Task, r.NoSubmit, r.Now
	m.Notice, m.About, m.Cause, m.Hops, m.NotBefore, m.Noticed, m.Resent = r.Notice, r.About, r.Cause, r.Hops, r.NotBefore, r.Noticed, r.Resent
	m.Recalled, m.Status, m.Wait, m.Reason, m.Detail, m.Route = r.Recalled, r.Status, mailbox.Wait(r.Wait), r.Reason, r.Detail, r.Route
	m.Delivery, m.Rule, m.Turn, m.Timeline = r.Delivery, r.Rule, r.Turn, r.Timeline
	m.NoAnswer, m.Command, m.DroppedAt, m.Called = r.NoAnswer, r.Command, r.DroppedAt, r.Called
	m.ForTask, m.Deferred = r.ForTask, r.Deferred
	m.Link = mailbox.Link{Reported: r.Remote.Rev, Cancelling: r.Remote.Cancelling, Expires: r.Remote.Expires, Promised: r.Remote.Promised}
	if r.Remote.Inbound {
		m.From.Window = r.Remote.Workspace
	} else {
		m.To.Window = r.Remote.Workspace
	}
	return m, err
}

func (s *Store) message(id string) (*mailbox.Message, error) {
	return first(query(s, scanMessage, selectMessages+`WHERE m.id = ?`, id))
}

func (s *Store) messages(q engine.ListMessages) (engine.Listing, error) {
	where := `WHERE NOT cleared`
	if q.Attention {
		where += ` AND attention`
	}
	return s.page(q.Page, selectMessages+where+` AND seq < ? ORDER BY seq DESC`, q.Page.Before)
}

// page reads as many of a query's messages as fit.
func (s *Store) page(page engine.Page, text string, args ...any) (listing engine.Listing, _ error) {
	for m, err := range query(s, scanMessage, text, args...) {
		if err != nil {
			return listing, err
		}
		if !page.Takes(m.Size()) {
			listing.Next = m.Seq + 1
			break
		}
		listing.Messages = append(listing.Messages, m)
	}
	return listing, nil
}

func (s *Store) newIDs(q engine.NewIDs) (ids []string, _ error) {
	for len(ids) < q.Count {
		id := "m" + strings.ToLower(rand.Text()[:q.Letters]) + q.Mark
		used, err := first(query(s, scanOne[bool], `SELECT true FROM messages WHERE id = ?`, id))
		if err != nil {
			return nil, err
		}
		if !used && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// clearFinished leaves the messages stored, because keys, replies, tasks and other windows refer to them.
func (s *Store) clearFinished(q engine.ClearFinished) ([]string, error) {
	return collect(query(s, scanOne[string], `UPDATE messages SET cleared = ? WHERE NOT cleared AND finished AND ? IN ('', id) RETURNING id`, q.Batch, q.ID))
}

func (s *Store) unclear(batch int64) ([]string, error) {
	return collect(query(s, scanOne[string], `UPDATE messages SET cleared = 0 WHERE cleared AND cleared = ? AND NOT erased RETURNING id`, batch))
}
