-- Format 4: messages can be searched.

ALTER TABLE messages ADD COLUMN created INTEGER NOT NULL DEFAULT 0; -- In milliseconds.
ALTER TABLE messages ADD COLUMN attention INTEGER NOT NULL DEFAULT 0; -- For an earlier message, only that it may need a person.
UPDATE messages SET created = coalesce(round(1000 * unixepoch(CAST(record AS TEXT) ->> 'createdAt', 'subsec')), 0),
	attention = open OR CAST(record AS TEXT) ->> 'status' = 'failed' OR coalesce(CAST(record AS TEXT) ->> '$.delivery.state', '') IN ('idle', 'unknown', 'needs_enter');
CREATE INDEX messages_attention ON messages (seq) WHERE NOT cleared AND attention;
CREATE INDEX messages_created ON messages (created);

-- Parties and the thread are tags among the words, so that one index answers any mix of filters.
-- A pane's tag has its id, which outlasts a rename. No word starts with §.
CREATE VIEW searchable AS SELECT seq, concat_ws(' ',
		'§from' || hex(coalesce(s.id, fold(sender))),
		'§to' || hex(coalesce(t.id, fold(target))),
		'§thread' || hex(coalesce(CAST(m.record AS TEXT) ->> 'thread', m.id)),
		tokens(body, CAST(CAST(m.record AS TEXT) ->> '$.turn.reply' AS BLOB), CAST(CAST(m.record AS TEXT) ->> '$.turn.error' AS BLOB))
	) AS tokens
	FROM messages m JOIN bodies USING (seq) LEFT JOIN panes s ON s.id = sender_pane LEFT JOIN panes t ON t.id = target_pane
	WHERE NOT erased;

-- The tokens come folded, and the ascii tokenizer only cuts them apart.
CREATE VIRTUAL TABLE words USING fts5(tokens, content = '', contentless_delete = 1, tokenize = 'ascii');
INSERT INTO words (rowid, tokens) SELECT seq, tokens FROM searchable ORDER BY seq;
