package terminal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"wilco/pty/keys"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

func pasted(text string) string { return keys.PasteStart + text + keys.PasteEnd }

func TestPasteAndPress(t *testing.T) {
	if err := recorder(t, "").Paste("a"); !errors.Is(err, ErrNoPaste) {
		t.Errorf("with the mode off: %v", err)
	}
	p := recorder(t, pasteOn+`\033[>1u`)
	if err := p.Paste("a" + keys.PasteEnd + "\r"); !errors.Is(err, ErrControl) {
		t.Errorf("with an end bracket inside: %v", err)
	}
	if err := p.Press("enter", "entre"); err == nil {
		t.Error("an unknown key was accepted")
	}
	long := strings.Repeat("語\tline\n", 20000)
	must(t, p.Paste(long))
	must(t, p.Press("ctrl+s", "enter"))
	p.received(pasted(long) + "\x1b[115;5u\r")
	if in := p.typed(); in != (evidence.Input{}) {
		t.Errorf("our own input counts as the person's: %+v", in)
	}
}

func TestTyping(t *testing.T) {
	p := recorder(t, `\033[?1003;1006;1004h`)
	send, sent := p.person(), ""
	for _, step := range []struct {
		input           string
		keys            uint64
		unsent, entered bool
	}{
		{"\x1b[I\x1b[<35;3;4M\x1b[<64;3;4M\x1b[O", 0, false, false},
		{"\x1b[A", 1, false, false},
		{"\x1b[Ihé\x1b[<35;3;4M", 3, true, false},
		{"\x1b[13;2u", 4, true, false},
		{"\r", 5, false, true},
		{"\x1b[13;1:3u", 5, false, true},
		{pasted("one\rtwo\r"), 6, true, false},
		{"\x1b[27u", 7, true, false},
		{"\x1b[99;5u", 8, false, false},
	} {
		before := p.typed()
		send(step.input)
		sent += step.input
		in := p.typed()
		if in.Keys != step.keys || in.Unsent != step.unsent || in.Entered != step.entered ||
			in.Keys == before.Keys && in != before || in.Keys > 0 && in.LastKey.IsZero() {
			t.Errorf("after %q: %+v", step.input, in)
		}
	}
	p.received(sent)
}

func TestReportsThatWereNotAskedForAreDropped(t *testing.T) {
	p := recorder(t, "")
	p.person()("\x1b[Ia\x1b[<0;1;1M\x1b[?997;2n\x1b[201~b")
	p.received("ab")
}

func TestAChangeOfThemeIsReportedOnce(t *testing.T) {
	p := recorder(t, `\033[?2031h`)
	p.person()("\x1b[?997;2na")
	p.person()("\x1b[?997;2nb")
	p.received("\x1b[?997;2nab")
}

func TestALoneEscapeGoesIn(t *testing.T) {
	p := recorder(t, "")
	p.DeferKeys(time.Hour)
	p.person()("\x1b")
	p.await("the key", func(_ *screen.Screen, in evidence.Input) bool { return in.Keys == 1 })
	p.received("\x1b")
}

func TestNothingLandsInsideAPersonsPaste(t *testing.T) {
	p := recorder(t, pasteOn)
	send := p.person()
	send(keys.PasteStart + "the")
	must(t, p.Paste("ours"))
	must(t, p.Press("enter"))
	p.person()("x")
	send("irs" + keys.PasteEnd)
	p.received(pasted("ours") + "\rx" + pasted("theirs"))
}

func TestAViewerThatLeavesMidPasteLeavesNoneOpen(t *testing.T) {
	p := recorder(t, pasteOn)
	v := p.Attach("", 0, 0)
	v.Type([]byte(keys.PasteStart + "half"))
	v.Detach()
	v.Type([]byte("late"))
	must(t, p.Press("x"))
	p.received(pasted("half") + "x")
}

func TestHeldKeysFollowOurEnter(t *testing.T) {
	p := recorder(t, pasteOn)
	send := p.person()
	send("\r")
	p.DeferKeys(time.Hour)
	send("a")
	must(t, p.Paste("ours"))
	send(pasted("b") + "c")
	if in := p.typed(); in.Keys != 1 || in.Unsent {
		t.Errorf("while held: %+v", in)
	}
	must(t, p.Press("enter"))
	p.PassKeys()
	if in := p.typed(); in.Keys != 4 || !in.Unsent {
		t.Errorf("after release: %+v", in)
	}
	send("d")
	p.received("\r" + pasted("ours") + "\ra" + pasted("b") + "cd")
}

func TestAnInterruptPassesAHoldAndStopsOurEnter(t *testing.T) {
	for _, key := range []string{"\x03", "\x1b[99;5u", "\x1b[27u"} {
		p := recorder(t, "")
		p.DeferKeys(time.Hour)
		p.person()("a" + key)
		p.received(key)
		if err := p.Press("enter"); !errors.Is(err, ErrInterrupted) {
			t.Errorf("after %q: %v", key, err)
		}
		p.PassKeys()
		must(t, p.Press("x"))
		p.received(key + "ax")
	}
}

func TestAHoldRunsOutAndStopsOurEnter(t *testing.T) {
	p := recorder(t, "")
	p.DeferKeys(time.Hour)
	p.person()("a")
	p.DeferKeys(time.Millisecond)
	p.await("the key", func(_ *screen.Screen, in evidence.Input) bool { return in.Keys == 1 })
	if err := p.Press("enter"); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
	p.DeferKeys(time.Hour)
	must(t, p.Press("x"))
	p.received("ax")
}

func TestAHoldDoesNotRunOutOnTheHeelsOfOurEnter(t *testing.T) {
	p := recorder(t, "")
	p.DeferKeys(0)
	pressed := time.Now()
	must(t, p.Press("enter"))
	p.person()("a")
	p.received("\ra")
	if gap := p.typed().LastKey.Sub(pressed); gap < afterPress {
		t.Errorf("the key went in %v after the Enter", gap)
	}
}

// A person types without pause while holds of every length come and run out.
func TestKeysThatADeadServerHeldDoNotFollowOnTheHeelsOfItsEnter(t *testing.T) {
	p := recorder(t, "")
	person := p.person()
	p.DeferKeys(time.Hour)
	person("a")
	if p.ReleaseKeys(); p.typed().Keys != 1 {
		t.Error("with no key of ours, they did not go in at once")
	}
	p.DeferKeys(time.Hour)
	person("b")
	before := time.Now()
	must(t, p.Press("enter"))
	p.ReleaseKeys()
	p.received("a\rb")
	if early := before.Add(afterPress).Sub(p.typed().LastKey); early > 0 {
		t.Errorf("they went in %v too soon", early)
	}
}

func TestNoKeyComesBetweenAPasteAndItsEnter(t *testing.T) {
	p := recorder(t, pasteOn)
	const key = "\x1b[97u"
	stop, typed := make(chan struct{}), 0
	var typist sync.WaitGroup
	typist.Go(func() {
		for send := p.person(); ; typed++ {
			select {
			case <-stop:
				return
			case <-time.After(10 * time.Microsecond):
				send(key)
			}
		}
	})
	submitted := 0
	for i := 0; submitted < 300; i++ {
		p.DeferKeys(time.Duration(i) * 5 * time.Microsecond)
		if p.Paste("m") == nil {
			time.Sleep(100 * time.Microsecond)
			if p.Press("enter") == nil {
				submitted++
			}
		}
		p.PassKeys()
	}
	close(stop)
	typist.Wait()
	must(t, p.Press("."))

	var got string
	for deadline := time.Now().Add(patience); !strings.HasSuffix(got, ".") && time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		input, _ := os.ReadFile(filepath.Join(p.dir, "input"))
		got = string(input)
	}
	if n := strings.Count(got, pasted("m")+"\r"); n != submitted {
		t.Errorf("%d of %d Enters came straight after their paste", n, submitted)
	}
	if n := strings.Count(got, key); n != typed || p.typed().Keys != uint64(typed) {
		t.Errorf("of %d keys, %d arrived and %d were counted", typed, n, p.typed().Keys)
	}
}

func TestAProgramThatStopsReadingHoldsUpNothing(t *testing.T) {
	p := run(t, raw+`trap 'exec cat >input' USR1; printf '`+pasteOn+`ready'; sleep 300 & wait`)
	p.awaitText("ready")
	w := p.window("", 80, 24)

	var accepted strings.Builder
	text := strings.Repeat("x", 128<<10)
	err := p.Paste(text)
	for ; err == nil && accepted.Len() < 2*maxBacklog; err = p.Paste(text) {
		accepted.WriteString(pasted(text))
	}
	if !errors.Is(err, ErrNotReading) {
		t.Fatalf("after %d bytes: %v", accepted.Len(), err)
	}
	w.Type([]byte(pasted(text+text) + "\r"))
	if output, _ := w.Next(); string(output) != "\a" || p.typed().Keys != 0 {
		t.Errorf("a refused paste showed %q and counted as %+v", output, p.typed())
	}

	must(t, syscall.Kill(p.Process().PID, syscall.SIGUSR1))
	p.received(accepted.String())
}

func TestOutputIsNoEchoOfTextThatIsUnread(t *testing.T) {
	p := run(t, raw+`trap 'printf busy' USR1; printf ready; while :; do sleep 0.01; done`)
	p.awaitText("ready")
	p.person()("a")
	must(t, syscall.Kill(p.Process().PID, syscall.SIGUSR1))
	p.awaitText("busy")
	if in := p.typed(); !in.Undrawn {
		t.Errorf("after it wrote: %+v", in)
	}
}

func TestTextIsUndrawnUntilTheProgramWrites(t *testing.T) {
	p := run(t, raw+`printf ready; head -c 2 >/dev/null; printf drawn; exec cat >input`)
	p.awaitText("ready")
	send := p.person()
	send("a")
	if in := p.typed(); !in.Undrawn {
		t.Errorf("before the program wrote: %+v", in)
	}
	send("b")
	p.awaitText("drawn")
	if in := p.typed(); in.Undrawn {
		t.Errorf("after it wrote: %+v", in)
	}
}
