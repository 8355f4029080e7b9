package terminal

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

// leaving is a program that gives up its terminal at the first key.
const leaving = raw + `printf '` + pasteOn + `ready'; head -c1 >/dev/null; printf '\033[?2004l'; stty sane; `

func TestAProgramThatSuspendsItselfComesBack(t *testing.T) {
	const waits = `trap 'echo back' CONT; kill -TSTP 0; while :; do read -r line; done`
	for name, c := range map[string]struct{ key, script string }{
		"waiting for the signal": {"\x1a", leaving + waits},
		"by another key":         {"\x19", leaving + waits},
		"stopped, with no paste": {"\x1a", raw + `printf ready; head -c1 >/dev/null; stty sane; kill -STOP 0; echo back`},
	} {
		t.Run(name, func(t *testing.T) {
			p := run(t, c.script)
			p.awaitText("ready")
			p.person()(c.key)
			p.awaitText("back")
		})
	}
}

func (p program) staysWithout(text string) {
	p.t.Helper()
	time.Sleep(16 * firstLook)
	if strings.Contains(p.text(), text) {
		p.t.Fatalf("the screen has %q:\n%s", text, p.text())
	}
}

func TestAProgramThatIsStoppedFromOutsideStaysStopped(t *testing.T) {
	p := run(t, raw+`printf ready; head -c1 >/dev/null; echo thawed`)
	p.awaitText("ready")
	must(t, syscall.Kill(-p.Process().PID, syscall.SIGSTOP))
	p.person()("\x1a")
	p.staysWithout("thawed")
}

func TestAProgramThatWaitsForItsEditorIsLeftAlone(t *testing.T) {
	p := run(t, raw+`printf '`+pasteOn+`ready'; head -c1 >/dev/null
		sh -c 'trap "echo disturbed" CONT; printf "\033[?2004l"; stty sane; echo editing; read -r line'; exit`)
	p.awaitText("ready")
	p.person()("\x07")
	p.awaitText("editing")
	p.staysWithout("disturbed")
}
