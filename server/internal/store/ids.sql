-- Format 3: messages, keys and tasks name their panes by id.

-- A pane has had a name since its afterMessage, but took over what was still waiting for that name.
CREATE TEMP TABLE named AS SELECT
	id, fold(r ->> 'name') AS name, coalesce(r ->> 'afterMessage', 0) AS since, coalesce(r ->> 'closed', false) AS closed
	FROM (SELECT id, CAST(record AS TEXT) AS r FROM panes);

CREATE TABLE new_panes (
	place     INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	name      TEXT NOT NULL,
	closed    INTEGER NOT NULL,
	has_draft INTEGER NOT NULL,
	record    BLOB NOT NULL
);
INSERT INTO new_panes SELECT place, id, r ->> 'name', coalesce(r ->> 'closed', false), r ->> 'draft' IS NOT NULL,
	CAST(iif(r ->> 'draft' IS NULL, r, json_set(r, '$.draftAt', strftime('%Y-%m-%dT%H:%M:%SZ'))) AS BLOB)
	FROM (SELECT rowid AS place, id, CAST(record AS TEXT) AS r FROM panes);
DROP TABLE panes;
ALTER TABLE new_panes RENAME TO panes;

-- A pane that was closed left no row, so it gets an id that no other has. Another window's pane gets none.
ALTER TABLE messages ADD COLUMN sender_pane TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN target_pane TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;
UPDATE messages SET
	sender_pane = iif(sender IN ('user', 'wilco') OR instr(sender, '/'), '', coalesce(
		(SELECT id FROM named WHERE name = fold(sender) AND since < seq ORDER BY closed), 'p:closed:' || fold(sender))),
	target_pane = iif(instr(target, '/'), '', coalesce(
		(SELECT id FROM named WHERE name = fold(target) AND (since < seq OR open) ORDER BY closed), 'p:closed:' || fold(target)));

ALTER TABLE tasks ADD COLUMN creator_pane TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN assignee_pane TEXT NOT NULL DEFAULT '';
UPDATE tasks SET
	creator_pane = iif(creator = 'user', '', coalesce(
		(SELECT id FROM named WHERE name = fold(creator) ORDER BY closed), 'p:closed:' || fold(creator))),
	assignee_pane = iif(assignee = '', '', coalesce(
		(SELECT id FROM named WHERE name = fold(assignee) ORDER BY closed), 'p:closed:' || fold(assignee)));

-- A key of format 1 has no request. Its first message tells the options, and not how the target was written.
CREATE TABLE new_keys (
	key         TEXT NOT NULL,
	sender_pane TEXT NOT NULL,
	sender      TEXT NOT NULL,
	messages    BLOB NOT NULL,
	request     BLOB NOT NULL,
	PRIMARY KEY (key, sender_pane)
);
INSERT OR REPLACE INTO new_keys SELECT key, iif(k.sender = 'user', '', coalesce(m.sender_pane, '')), k.sender, k.messages,
	iif(request != x'6e756c6c', request, CAST(json_object('to', '',
		'replyTo', CAST(m.record AS TEXT) -> 'replyTo', 'noSubmit', CAST(m.record AS TEXT) -> 'noSubmit', 'now', CAST(m.record AS TEXT) -> 'now') AS BLOB))
	FROM keys k LEFT JOIN messages m ON m.id = CAST(k.messages AS TEXT) ->> 0;
DROP TABLE keys;
ALTER TABLE new_keys RENAME TO keys;

DROP TABLE named;
