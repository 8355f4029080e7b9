package notify

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core/mailbox"
)

// mostLines is as many as a notification has room for.
const mostLines = 5

var causes = map[protocol.Cause]string{
	protocol.CausePrompt:   "needs an answer",
	protocol.CauseFailed:   "has failed",
	protocol.CauseStuck:    "has a message that needs you",
	protocol.CauseFinished: "has finished",
	protocol.CauseMessage:  "has written to you",
}

func describe(workspace string, events []protocol.CallEvent) protocol.Call {
	var lines []string
	for _, event := range events[:min(len(events), mostLines)] {
		line := event.Pane + " " + causes[event.Cause]
		if event.Pane == protocol.Wilco {
			line = "A task of yours needs you"
		}
		if event.Text != "" {
			line += ": " + event.Text
		}
		lines = append(lines, line)
	}
	if more := len(events) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return protocol.Call{
		Workspace: workspace, Events: events,
		Title: mailbox.Visible("Wilco: " + filepath.Base(workspace)), Body: mailbox.Visible(strings.Join(lines, "\n")),
	}
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// asText is for a body, in which the desktops of Linux read links and images.
func asText(body string) string {
	if runtime.GOOS == "darwin" {
		return body
	}
	return markup.Replace(body)
}
