package cli

import (
	"strings"
	"testing"

	"wilco/protocol"
)

func TestAReceiptHasTheAgentsError(t *testing.T) {
	var out strings.Builder
	(&printer{w: &out}).receipt(protocol.Message{Turn: &protocol.Turn{Outcome: protocol.OutcomeError, Error: "Over quota.\x1b"}})
	if !strings.HasSuffix(out.String(), "\nError\n  Over quota.␛\n") {
		t.Errorf("got %q", out.String())
	}
}
