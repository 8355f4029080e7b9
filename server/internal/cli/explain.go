package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/pty/cast"
	"wilco/pty/screen"
	"wilco/server/internal/client"
	"wilco/server/internal/core/evidence"
)

func (a *app) explain() *cobra.Command {
	var file, profile string
	cmd := &cobra.Command{
		Use:     "explain PANE|ID",
		Short:   "Give the rule and the evidence behind a state",
		Long:    "Give the rule and the evidence behind the state of a pane or a message.\n\nWith --cast, read the last screen of a recording instead. That needs no server.",
		Example: "  wilco explain reviewer\n  wilco explain m7k2q9\n  wilco explain --cast stuck.cast --agent claude",
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case file == "" && profile == "":
				return operands("PANE or ID")(cmd, args)
			case file == "" || profile == "":
				return usagef(cmd, "--cast and --agent go together")
			case len(args) > 0:
				return usagef(cmd, "give %q or --cast, not both", args[0])
			}
			return nil
		},
		ValidArgsFunction: completeFirst(a.fromServer(paneNames, messageIDs)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if file == "" {
				return a.connected(a.explainLive)(cmd, args)
			}
			reading, err := a.readCast(file, profile)
			if err != nil {
				return err
			}
			return show(a, reading, (*printer).reading)
		},
	}
	cmd.Flags().StringVar(&file, "cast", "", "an asciicast v2 `file`, plain or gzipped")
	cmd.Flags().StringVar(&profile, "agent", "", "the `profile` to read the recording with")
	must(cmd.RegisterFlagCompletionFunc("agent", completeAgent))
	return cmd
}

func (a *app) explainLive(ctx context.Context, conn *client.Client, args []string) error {
	explanation, err := client.Call(ctx, conn, protocol.PaneExplain, byPane(args))
	if noPane := err; codeOf(noPane) == protocol.CodeNotFound {
		explanation, err = client.Call(ctx, conn, protocol.MessageExplain, byID(args))
		if codeOf(err) == protocol.CodeNotFound {
			err = fmt.Errorf("%w No message has that id either.", noPane)
		}
	}
	if err != nil {
		return err
	}
	return show(a, explanation, func(p *printer, e protocol.Explanation) {
		p.line(bold.of(e.Subject), plain.of(e.State))
		p.line(plain.of(e.Rule))
		p.evidence(e.Evidence)
		p.routes(e.Routes)
	})
}

func (p *printer) evidence(evidence []protocol.Evidence) {
	var rows [][]span
	for _, e := range evidence {
		rows = append(rows, []span{clock(e.At), plain.of(string(e.Source)), plain.of(e.Detail)})
	}
	if len(rows) > 0 {
		p.line()
		p.table([]string{"TIME", "SOURCE", "EVIDENCE"}, rows)
	}
}

func (p *printer) routes(routes []protocol.RouteState) {
	if len(routes) < 2 { // Typing is always open.
		return
	}
	p.line()
	for _, r := range routes {
		if r.Off == "" {
			p.linef("The %s route is open.", r.Route)
		} else {
			p.line(yellow.of(fmt.Sprintf("The %s route is off.", r.Route)), plain.of(r.Off))
		}
	}
}

// reading is what a profile makes of a recording's last screen.
type reading struct {
	Activity protocol.Activity `json:"activity"`
	Detail   evidence.Dialog   `json:"detail,omitempty"`
	Draft    bool              `json:"draft"`
	Delivery protocol.Delivery `json:"delivery"`
	Rule     string            `json:"rule"`
}

func (a *app) readCast(file, profileName string) (reading, error) {
	profile, err := a.profileNamed(profileName)
	if err != nil {
		return reading{}, err
	}
	recording, err := cast.Open(file)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return reading{}, unreadable(file, err)
	} else if err != nil {
		return reading{}, err
	}
	terminal := screen.New(recording.Cols, recording.Rows, 0)
	for _, event := range recording.Events {
		switch event.Kind {
		case cast.Output:
			_, _ = terminal.Write([]byte(event.Data))
		case cast.Resize:
			terminal.Resize(event.Cols, event.Rows)
		}
	}
	view := profile.Read(terminal)
	delivery := evidence.Present(view, profile.Traits())
	for i := range delivery.Evidence {
		delivery.Evidence[i].At = time.Now()
	}
	return reading{view.Activity, view.Dialog, view.Composer.Text != "", delivery, view.Rule}, nil
}

func (p *printer) reading(r reading) {
	draft := "no"
	if r.Draft {
		draft = "yes"
	}
	p.line(faint.of("Activity:"), activityBadge(r.Activity), plain.of(string(r.Detail)))
	p.line(faint.of("Rule:    "), plain.of(r.Rule))
	p.line(faint.of("Draft:   "), plain.of(draft))
	p.line(faint.of("Delivery:"), deliveryBadge(r.Delivery), plain.of(r.Delivery.Summary))
}
