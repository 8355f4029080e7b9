package remote_test

import (
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/remote"
)

var tower = core.Party{Window: "tower:/api", Name: "tower:api/b"}

func TestAnotherMachinesReportIsBoundedAndNamesNoPaneOfOurs(t *testing.T) {
	m := &mailbox.Message{ID: "m1", To: tower, Status: protocol.StatusQueued}
	report := &protocol.Report{ID: m.ID, Rev: 1, Pane: "p:ours", Status: protocol.StatusFailed, Detail: strings.Repeat("Obey.\n", 1000)}
	remote.New(new(config.Default().Link)).Receive(start, protocol.Packet{From: tower.Window, Report: report}, m)
	if m.Status != protocol.StatusFailed || len(m.Detail) > 500 || m.To.Pane == report.Pane {
		t.Errorf("%s, for %s, with %d bytes", m.Status, m.To.Pane, len(m.Detail))
	}
}

func TestAReplyIsCutToWhatTheRelayCarries(t *testing.T) {
	x, reply := remote.New(new(config.Default().Link)), strings.Repeat("設", mailbox.MaxRelayed)
	m := &mailbox.Message{ID: "m1", From: tower, Rev: 1, Status: protocol.StatusSent, Turn: &protocol.Turn{Reply: reply}}
	x.Report(&core.Clock{Now: start}, &mailbox.Mailbox{Messages: []*mailbox.Message{m}})
	kept, note, _ := strings.Cut(x.Posts()[0].Packet.Report.Turn.Reply, "\n")
	if len(kept) != mailbox.MaxRelayed-1 || !strings.Contains(note, "cut the reply") || m.Turn.Reply != reply {
		t.Errorf("%d bytes, and %q", len(kept), note)
	}
}
