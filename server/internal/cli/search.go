package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/core/search"
)

// A selection is the messages that a verb is about. The zero selection is the whole list.
type selection struct {
	params protocol.SearchParams
	filter search.Filter
	since  string
}

func (s *selection) addTo(cmd *cobra.Command, a *app) {
	flags := cmd.Flags()
	flags.StringVar(&s.params.Words, "search", "", "only those with all these `words`, or their beginnings, in the text or the reply")
	flags.StringVar(&s.params.From, "from", "", "only those from this `name`: a pane, FOLDER/PANE, user or wilco")
	flags.StringVar(&s.params.To, "to", "", "only those to this `name`")
	flags.StringVar(&s.params.Thread, "thread", "", "only the chain of replies that has this `id`")
	flags.StringVar(&s.since, "since", "", "only those sent since a `time`, such as 30m, 2d, 2026-01-31 or 2026-01-31T14:00")
	for flag, complete := range map[string]cobra.CompletionFunc{
		"search": cobra.NoFileCompletions, "since": cobra.NoFileCompletions,
		"from": a.fromServer(paneNames), "to": a.fromServer(paneNames), "thread": a.fromServer(messageIDs),
	} {
		must(cmd.RegisterFlagCompletionFunc(flag, complete))
	}
}

func (s *selection) check(cmd *cobra.Command, _ []string) (err error) {
	// A script's unset variable must not select everything.
	for _, name := range []string{"search", "from", "to", "thread", "since"} {
		if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return usagef(cmd, "--%s is empty", name)
		}
	}
	if s.since != "" {
		if s.params.Since, err = search.ParseSince(s.since, time.Now()); err != nil {
			return usagef(cmd, "--since cannot be %q: %v", s.since, err)
		}
	}
	if s.filter, err = search.New(s.params); err != nil {
		return usagef(cmd, "%v", err)
	}
	return nil
}

// findThread gives the filter the thread's first message, by which later ones are told.
func (s *selection) findThread(ctx context.Context, conn *client.Client) error {
	if s.params.Thread == "" {
		return nil
	}
	m, err := client.Call(ctx, conn, protocol.MessageGet, protocol.IDParams{ID: s.params.Thread})
	s.filter.Thread = cmp.Or(m.Thread, m.ID)
	return err
}

func (s selection) page(ctx context.Context, conn *client.Client, page protocol.PageParams) (protocol.MessagePage, error) {
	if s.filter.IsZero() {
		return client.Call(ctx, conn, protocol.MessageList, page) // An older server has no other.
	}
	s.params.PageParams = page
	return client.Call(ctx, conn, protocol.MessageSearch, s.params)
}

func (s selection) table(p *printer, messages []protocol.Message) {
	if len(messages) == 0 && !s.filter.IsZero() {
		p.linef("No message fits.")
		return
	}
	for i, m := range messages {
		messages[i].Body = s.matching(m)
	}
	p.messages(messages)
}

func (s selection) change(p *printer, m protocol.Message) {
	m.Body = s.matching(m)
	p.change(m)
}

// matching is the part of a message that shows why it was found.
func (s selection) matching(m protocol.Message) string {
	const lead = 10
	turn := cmp.Or(m.Turn, &protocol.Turn{})
	for _, part := range []struct{ label, text string }{{"", m.Body}, {"reply: ", turn.Reply}, {"error: ", turn.Error}} {
		if text, found := s.filter.Excerpt(part.text, lead); found {
			return part.label + text
		}
	}
	return m.Body
}
