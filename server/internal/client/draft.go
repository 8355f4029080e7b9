package client

import (
	"context"
	"os"
	"time"

	"wilco/protocol"
)

// editTimeout is the longest that a frozen server can keep a person from their editor.
const editTimeout = 5 * time.Second

// EditDraft offers the server a file that an agent has given to its editor, and
// leaves in it what the server says. It reports whether the server had asked for it.
func EditDraft(ctx context.Context, token, file string) bool {
	ctx, cancel := context.WithTimeout(ctx, editTimeout)
	defer cancel()
	text, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	conn, err := Connect(ctx, Options{Socket: os.Getenv(protocol.EnvSocket), Token: token, Name: "edit-draft"})
	if err != nil {
		return false
	}
	defer conn.Close()
	result, err := Call(ctx, conn, protocol.PaneEditDraft, protocol.EditParams{File: file, Text: string(text)})
	if err == nil && result.Text != nil {
		_ = os.WriteFile(file, []byte(*result.Text), 0o600) // The server sees whether the composer has changed.
	}
	return err == nil && result.Asked
}
