package notify

import (
	"slices"
	"testing"

	"wilco/protocol"
)

func TestACallHasAFewLinesAndEveryEvent(t *testing.T) {
	events := append([]protocol.CallEvent{
		{Cause: protocol.CauseMessage, Pane: protocol.Wilco},
		{Cause: protocol.CauseFailed, Pane: "a", Text: "red \x1b[31m"},
	}, slices.Repeat([]protocol.CallEvent{{Cause: protocol.CauseFinished, Pane: "b"}}, 5)...)
	const want = "A task of yours needs you\na has failed: red ␛[31m\nb has finished\nb has finished\nb has finished\nand 2 more"
	if call := describe("/src/shop", events); call.Body != want || call.Title != "Wilco: shop" || len(call.Events) != len(events) {
		t.Errorf("got %+v", call)
	}
}
