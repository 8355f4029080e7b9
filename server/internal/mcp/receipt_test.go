package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"wilco/protocol"
)

func TestAReceiptHasTheAgentsError(t *testing.T) {
	text, err := json.Marshal(receiptFor(protocol.Message{Turn: &protocol.Turn{Outcome: protocol.OutcomeError, Error: "Over quota."}}))
	if err != nil || !strings.Contains(string(text), `"turn":"error","error":"Over quota."`) {
		t.Errorf("got %s, %v", text, err)
	}
}
