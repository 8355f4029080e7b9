package e2e

import (
	"flag"
	"log"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/sandbox"
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so two or more share a core. The cap keeps them within a user's inotify instances.
	_ = flag.Set("test.parallel", strconv.Itoa(min(2*runtime.GOMAXPROCS(0)+1, 8)))
	if sandbox.Init(); sandbox.Check() != nil { // There is no compiler inside.
		if err := lab.InstallStockServer(); err != nil {
			log.Fatal(err)
		}
	}
	lab.Main(m, sandbox.All...)
}

// These name every real agent, and those with a native route, for each.
const (
	allReal   = "claude codex gemini opencode qwen copilot pi kilo"
	allNative = "claude opencode pi kilo"
)

// Kilo has OpenCode's profile, and is the slowest to start.
var everyTestOnKilo = flag.Bool("kilo", false, "give Kilo every test, and not only those in which it differs from OpenCode")

// each runs a test on each of the named agents, but on Kilo only if that is asked for.
func each(t *testing.T, profiles string, test func(t *testing.T, profile string)) {
	if !*everyTestOnKilo {
		profiles = strings.ReplaceAll(profiles, "kilo", "")
	}
	eachWithKilo(t, profiles, test)
}

// eachWithKilo is each for a test in which Kilo differs from OpenCode.
func eachWithKilo(t *testing.T, profiles string, test func(t *testing.T, profile string)) {
	t.Parallel()
	for profile := range strings.FieldsSeq(profiles) {
		t.Run(profile, func(t *testing.T) { test(t, profile) })
	}
}

// eachReal runs a test on Claude Code and Codex, which are quick to start.
func eachReal(t *testing.T, test func(t *testing.T, profile string)) {
	each(t, "claude codex", test)
}

// quick shortens the timers that most tests only have to sit out.
var quick = lab.Settings{"holds.typing": "300ms", "holds.settling": "100ms"}

// newMachine gives a test a machine of its own, beside the other tests.
func newMachine(t *testing.T, changes ...lab.Settings) *lab.Machine {
	t.Helper()
	t.Parallel()
	return lab.NewMachine(t, append([]lab.Settings{quick}, changes...)...)
}

// open starts a window on a new machine.
func open(t *testing.T, changes ...lab.Settings) *lab.Window {
	t.Helper()
	return newMachine(t, changes...).Window("project")
}

// openWithProfile is open for a person who has a profile of their own.
func openWithProfile(t *testing.T, name, text string, changes ...lab.Settings) *lab.Window {
	t.Helper()
	r := newMachine(t, changes...)
	r.WriteProfile(name, text)
	return r.Window("project")
}

// openTyping is open for a person who has an agent's messages typed, and whose profile for it may have more.
func openTyping(t *testing.T, profile, more string, changes ...lab.Settings) *lab.Window {
	t.Helper()
	if lab.HabitsOf[profile].Native {
		more += lab.TypeOnly
	}
	return openWithProfile(t, profile, more, changes...)
}

type arguments = map[string]any

func isIdle(p protocol.Pane) bool { return p.Activity == protocol.ActivityIdle }
