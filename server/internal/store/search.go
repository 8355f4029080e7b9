package store

import (
	"fmt"
	"strings"

	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/search"
)

// search finds cleared messages too: whoever wants one back, or erased, has no other way to its id.
func (s *Store) search(q engine.SearchMessages) (none engine.Listing, _ error) {
	filter, err := search.New(q.For)
	if err != nil {
		return none, err
	}
	if filter.IsZero() {
		return s.messages(engine.ListMessages{Page: q.Page})
	}
	if err := s.transact((*writer).indexOpen); err != nil {
		return none, err
	}
	terms, err := s.terms(filter)
	if err != nil {
		return none, err
	}
	where, args := `words.rowid < ?`, []any{q.Page.Before}
	if len(terms) > 0 {
		where, args = where+` AND words MATCH ?`, append(args, strings.Join(terms, " AND "))
	}
	if since := filter.Since.UnixMilli(); !filter.Since.IsZero() {
		// The bound ends the scan. It is not enough, since a clock can be set back.
		where += ` AND created >= ? AND words.rowid >= (SELECT coalesce(min(seq), ?) FROM messages INDEXED BY messages_created WHERE created >= ?)`
		args = append(args, since, q.Page.Before, since)
	}
	return s.page(q.Page, messageColumns+`FROM words CROSS JOIN `+messageTables+`WHERE seq = words.rowid AND `+where+` ORDER BY words.rowid DESC`, args...)
}

// terms puts a filter in FTS5's syntax. Tokens have no quotes, and names are in hex, so neither can be taken for it.
func (s *Store) terms(filter search.Filter) (terms []string, _ error) {
	for _, phrase := range filter.Phrases {
		term := `"` + phrase.Tokens + `"`
		if phrase.Open {
			term += "*"
		}
		terms = append(terms, term)
	}
	for kind, name := range map[string]string{"from": filter.From, "to": filter.To} {
		if name == "" {
			continue
		}
		panes, err := collect(query(s, scanOne[string], `SELECT id FROM panes WHERE fold(name) = ?`, name))
		if err != nil {
			return nil, err
		}
		terms = append(terms, anyTag(kind, append(panes, name)...))
	}
	if filter.Thread != "" {
		terms = append(terms, anyTag("thread", filter.Thread))
	}
	return terms, nil
}

func anyTag(kind string, values ...string) string {
	var tags []string
	for _, value := range values {
		tags = append(tags, fmt.Sprintf(`"§%s%x"`, kind, value))
	}
	return "(" + strings.Join(tags, " OR ") + ")"
}
