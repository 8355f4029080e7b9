package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/config"
)

// hook has no way to fail, and prints only what it is asked to: an agent shows
// a hook's output to its model, and takes exit code 2 as an order to block the prompt.
func (a *app) hook() *cobra.Command {
	var listen, wait bool
	var expand, unless string
	cmd := &cobra.Command{
		Use:                "hook",
		Short:              "Pass an agent's hook payload from standard input to Wilco",
		Example:            `  echo '{"hook_event_name": "Stop"}' | wilco hook`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		ValidArgsFunction:  cobra.NoFileCompletions,
		Run: func(*cobra.Command, []string) {
			switch {
			case expand != "":
				a.expandPrompt(expand)
			case listen || wait:
				a.listen(wait, unless)
			default:
				a.passPayload()
			}
		},
	}
	cmd.Flags().BoolVar(&listen, "listen", false, "stay, and print each message for the native route as a line of JSON")
	cmd.Flags().BoolVar(&wait, "wait", false, "stay while the payload's prompt is open, and print the answer if Wilco is given one")
	cmd.Flags().StringVar(&unless, "unless", "", "do not stay if the payload has this `field`")
	cmd.Flags().StringVar(&expand, "expand", "", "if the payload's prompt stands for a message, print it with that in place, as this JSON `field`")
	return cmd
}

func (a *app) passPayload() {
	if payload := a.payload(); payload != nil {
		client.Hook(os.Getenv(protocol.EnvSocket), a.token, payload)
	}
}

// listen has no deadline for its payload: no agent waits for it, and one that is busy starting may be slow to write.
func (a *app) listen(once bool, unless string) {
	payload := a.readPayload()
	if payload == nil {
		return
	}
	if unless != "" && gjson.GetBytes(payload, unless).Exists() {
		client.Hook(os.Getenv(protocol.EnvSocket), a.token, payload)
		return
	}
	for line := range client.Listen(context.Background(), os.Getenv(protocol.EnvSocket), a.token, payload) {
		if _, err := os.Stdout.WriteString(line); err != nil || once {
			return
		}
	}
}

// expandPrompt keeps whatever a person has added to the prompt.
func (a *app) expandPrompt(field string) {
	var payload struct{ Prompt string }
	if json.Unmarshal(a.payload(), &payload) != nil {
		return
	}
	mark, parts, _ := client.Enclosure(os.Getenv(protocol.EnvSocket), a.token)
	if before, after, found := strings.Cut(payload.Prompt, mark); found && mark != "" {
		_ = json.NewEncoder(os.Stdout).Encode(map[string]string{field: before + strings.Join(parts, "") + after})
	}
}

// payload is readPayload for an agent that may be waiting.
func (a *app) payload() json.RawMessage {
	const patience = time.Second
	read := make(chan json.RawMessage, 1)
	go func() { read <- a.readPayload() }()
	select {
	case payload := <-read:
		return payload
	case <-time.After(patience):
		return nil
	}
}

// readPayload returns the first JSON value on standard input, or nil outside a pane. It does not wait for the input to close.
func (a *app) readPayload() (payload json.RawMessage) {
	_ = json.NewDecoder(io.LimitReader(os.Stdin, int64(config.Default().Limits.FrameBytes))).Decode(&payload)
	if a.token == "" {
		return nil
	}
	return payload
}
