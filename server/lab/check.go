package lab

import (
	"cmp"
	"os"
	"strings"
	"time"
)

// Patience bounds every wait. On a crowded machine, Codex takes half of it to start its shared server.
const Patience = time.Minute

// AWhile is several times the timers that tests shorten.
const AWhile = time.Second

// Within reports whether a condition came to hold before patience ran out.
func Within(holds func() bool) bool { return before(time.Now().Add(Patience), holds) }

func before(deadline time.Time, holds func() bool) bool {
	for ; !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Eventually waits for a condition that announces itself by no event, or by too many to follow.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	if !Within(func() bool { Must(t, t.Context().Err()); return holds() }) {
		t.Fatalf("waited %v for %s", Patience, what)
	}
}

// Must fails at an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal checks a value.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Contains checks that text has all of parts.
func Contains(t T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// Throughout checks that something does not change, for long enough that a wrong timer would fire.
func Throughout(t T, span time.Duration, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(25 * time.Millisecond) {
		if !holds() {
			t.Fatalf("it did not stay so that %s", what)
		}
	}
}

// Unavailable skips a test that this machine cannot run. CI has to run them all.
func Unavailable(t T, why error) {
	t.Helper()
	if cmp.Or(os.Getenv("CI"), "false") != "false" {
		t.Fatalf("%v", why)
	}
	t.Skipf("%v", why)
}
