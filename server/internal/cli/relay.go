package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"wilco/server/internal/relay"
)

func (a *app) relay() *cobra.Command {
	var addresses []string
	setUp := relayVerb("init", "Make the certificate and the NATS configuration of a new relay", func(cmd *cobra.Command, folder relay.Folder, _ []string) error {
		if len(addresses) == 0 {
			return usagef(cmd, "--address is missing")
		}
		if err := folder.Init(addresses); err != nil {
			return err
		}
		return show(a, map[string]string{"folder": string(folder), "config": folder.Config()}, func(p *printer, _ map[string]string) {
			p.linef("The relay is set up. Give each machine a key with `wilco relay add %s NAME`, and run `wilco relay serve %[1]s`.", shellWord(string(folder)))
		})
	})
	setUp.Example += " --address tower.example:4222"
	setUp.Flags().StringSliceVar(&addresses, "address", nil, "the `HOST:PORT` at which machines reach it; once for each node of a cluster")

	change := func(name, short string, do func(relay.Folder, context.Context, string) (relay.Change, error)) *cobra.Command {
		cmd := relayVerb(name, short, func(cmd *cobra.Command, folder relay.Folder, args []string) error {
			done, err := do(folder, cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return show(a, done, (*printer).relayChange)
		})
		cmd.Use, cmd.Example, cmd.Args = cmd.Use+" NAME", cmd.Example+" laptop", operands("DIR", "NAME")
		return cmd
	}
	serve := relayVerb("serve", "Run the relay, until it is interrupted", func(cmd *cobra.Command, folder relay.Folder, _ []string) error {
		signal.Ignore(syscall.SIGHUP) // To NATS that means to reload, which happens by itself.
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return folder.Serve(ctx, func(address string) { a.out.linef("The relay listens on %s.", address) }, func(text string) { a.err.linef("%s", text) })
	})
	serve.PersistentPreRun = func(*cobra.Command, []string) {} // In place of the root's, since NATS needs its sampling here.
	return family("relay", "Set up and run the NATS server at which your machines meet", setUp,
		change("add", "Give a machine a key, in DIR/NAME.join", relay.Folder.Add),
		change("remove", "Revoke a machine's key, and cut it off", relay.Folder.Remove), withoutJSON(serve))
}

// relayVerb is a verb whose first operand is a relay's folder.
func relayVerb(name, short string, run func(cmd *cobra.Command, folder relay.Folder, rest []string) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " DIR", Short: short, Example: "  wilco relay " + name + " ~/relay", Args: operands("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			return run(cmd, relay.Folder(folder), args[1:])
		},
	}
}

func (p *printer) relayChange(c relay.Change) {
	switch {
	case c.File != "":
		p.linef("Wrote %s. It is a secret: move it to %s, and run `wilco machine join %s` there.", c.File, c.Machine, filepath.Base(c.File))
	case c.InForce:
		p.linef("Removed %s, and cut it off.", c.Machine)
	default:
		p.linef("Removed %s.", c.Machine)
	}
	if !c.InForce {
		p.line(faint.of("`wilco relay serve` is not running. A nats-server of your own takes the change at `nats-server --signal reload`."))
	}
}
