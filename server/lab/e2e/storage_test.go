package e2e

import (
	"bufio"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	_ "modernc.org/sqlite"

	"wilco/protocol"
)

// A smallDisk is a tmpfs over a window's state, in a mount namespace that only its server is in.
type smallDisk struct {
	w      *window
	holder int
}

func (w *window) moveToSmallDisk() smallDisk {
	w.t.Helper()
	w.stop()
	program, err := os.Stat(binary)
	must(w.t, err)
	holder := exec.CommandContext(w.t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o "size=$1" small "$2" && echo mounted && exec sleep 1000`,
		"sh", fmt.Sprint(program.Size()+4<<20), w.State())
	out, err := holder.StdoutPipe()
	must(w.t, err)
	holder.Stderr = holder.Stdout
	if err := holder.Start(); err != nil {
		unavailable(w.t, err)
	}
	w.t.Cleanup(func() { _ = holder.Wait() })
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "mounted\n" {
		unavailable(w.t, fmt.Errorf("no small disk can be mounted here: %s", line))
	}
	disk := smallDisk{w, holder.Process.Pid}
	disk.startServer()
	return disk
}

func (d smallDisk) startServer() {
	d.w.t.Helper()
	start := exec.Command("nsenter", "--target", strconv.Itoa(d.holder), "--user", "--mount", "--preserve-credentials",
		binary, "server", "start", "--workspace", d.w.Root)
	start.Env = d.w.env()
	if out, err := start.CombinedOutput(); err != nil {
		d.w.t.Fatalf("%v: %s", err, out)
	}
	d.w.start()
}

func (d smallDisk) fill() (free func()) {
	d.w.t.Helper()
	ballast := filepath.Join("/proc", strconv.Itoa(d.holder), "root", d.w.State(), "ballast")
	if err := os.WriteFile(ballast, make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.w.t.Fatalf("the disk did not fill: %v", err)
	}
	return func() { must(d.w.t, os.Remove(ballast)) }
}

func TestAFullDiskRefusesMessagesAndLosesNothing(t *testing.T) {
	w := open(t)
	disk := w.moveToSmallDisk()
	a := w.spawn("demo", "builder", "--turn", "10ms")
	pid := a.pane().PID
	a.drafts("x")
	accepted := a.send("Accepted while there was room.")

	free := disk.fill()
	tooMuch := "No room. " + strings.Repeat("word ", 20_000)
	contains(t, "the refusal", w.refused(protocol.CodeStorage, "send", "builder", tooMuch), "disk", "full")
	w.refused(protocol.CodeStorage, "task", "create", "No room", "--details", tooMuch)
	contains(t, "the status", w.run(nil, "server", "status").stdout, "disk", "full")

	// Its hold is over, but the attempt cannot be recorded, and a crash would then have it typed twice.
	a.press(backspace)
	a.until("to have no draft", func(p protocol.Pane) bool { return !p.Draft && !p.Typing })
	throughout(t, aWhile, "nothing is typed", func() bool { return a.heard(accepted.Body) == 0 })

	free()
	a.finishes(accepted)
	a.finishes(a.send("There is room again."))
	equal(t, "the agent", a.pane().PID, pid)
	eventually(t, "the problem to go", func() bool { return len(call(w, protocol.WindowGet, protocol.Empty{}).Problems) == 0 })

	w.kill()
	disk.startServer()
	equal(t, "messages", len(w.messages(func(protocol.Message) bool { return true })), 2)
	equal(t, "tasks", len(ask[[]protocol.Task](w, "task", "list")), 0)
	equal(t, "copies of the refused message", a.heard("No room."), 0)
}

// These are offsets in SQLite's file format.
const userVersion, pageSize = 60, 4096

func spoilPages(file []byte) []byte {
	return append(file[:pageSize], bytes.Repeat([]byte{0xa5}, len(file)-pageSize)...)
}

func TestDamageUnderARunningServerRefusesMessagesAndEndsNoAgent(t *testing.T) {
	w := open(t)
	a := w.spawn("demo", "builder", "--turn", "10ms")
	pid := a.pane().PID
	kept := a.finishes(a.send("Worth keeping."))

	// After another connection's checkpoint, the server has to read the file and not its cache.
	other, err := sql.Open("sqlite", w.Database()+"?_pragma=busy_timeout(30000)")
	must(t, err)
	_, err = other.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	must(t, errors.Join(err, other.Close()))
	sound := readFile(t, w.Database())
	spoiled := string(spoilPages([]byte(sound)))
	writeFile(t, w.Database(), spoiled)

	contains(t, "the refusal", w.refused(protocol.CodeStorage, "send", "builder", "Not accepted."), w.Database(), "damaged")
	a.enters("The person can still work.")
	a.promptWith("The person can still work.")
	equal(t, "the agent", a.pane().PID, pid)
	equal(t, "copies of the refused message", a.heard("Not accepted."), 0)
	equal(t, "the file is untouched", readFile(t, w.Database()) == spoiled, true)

	w.kill()
	writeFile(t, w.Database(), sound)
	w.start()
	equal(t, "the message, from the backup", stateOf(w.current(kept)), string(protocol.ReceivedAndStarted))
}

func TestADatabaseThatCannotBeUsedIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(file []byte) []byte
		want  string
	}{
		"overwritten": {func(file []byte) []byte { return bytes.Repeat([]byte("junk"), len(file)/4) }, "damaged"},
		"cut short":   {func(file []byte) []byte { return file[:len(file)/2] }, "damaged"},
		"bad pages":   {spoilPages, "damaged"},
		"newer":       {func(file []byte) []byte { file[userVersion+2]++; return file }, "newer"},
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t)
			a := w.prepare("demo", "builder").launch("--load", "1h")
			kept := a.send("Worth keeping.")
			w.stop()
			sound, err := os.ReadFile(w.Database())
			must(t, err)
			spoiled := c.spoil(bytes.Clone(sound))
			writeFile(t, w.Database(), string(spoiled))

			oneLine(t, w.run(nil, "send", "builder", "Not accepted."), w.Database(), c.want)
			after, err := os.ReadFile(w.Database())
			must(t, err)
			equal(t, "the file is untouched", bytes.Equal(after, spoiled), true)

			writeFile(t, w.Database(), string(sound))
			w.start()
			equal(t, "the message, from the backup", w.current(kept).Status, protocol.StatusQueued)
		})
	}
}
