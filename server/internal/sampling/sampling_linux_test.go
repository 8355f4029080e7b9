package sampling

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server/pse"
)

// A linkname that no longer matches anything still builds, so only this notices when NATS changes.
func TestStopReachesIntoNATS(t *testing.T) {
	read := func() error { return pse.ProcUsage(new(float64), new(int64), new(int64)) }
	if err := read(); err != nil {
		t.Fatalf("NATS could not read its file to begin with: %v", err)
	}
	Stop()
	if read() == nil {
		t.Error("NATS still reads its file, so its timer goes on")
	}
}
