package e2e

import (
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

// Gemini refuses every prompt if a hook's program is missing, and a wrapper may set PATH anew.
func TestGeminiFindsWilcoBehindAWrapperWithItsOwnPath(t *testing.T) {
	a := open(t).Prepare("gemini", "a").SetUp().Wrap("").Launch().Is(protocol.ActivityIdle)
	a.Finishes(a.Send("Past the hook."))
	lab.Equal(t, "the route", a.Finishes(a.Send("Ask @generalist.")).Route, protocol.RouteFile)
}
