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
	"wilco/server/lab"
)

// A smallDisk is a tmpfs over a window's state, in a mount namespace that only its server is in.
type smallDisk struct {
	w      *lab.Window
	holder int
}

func moveToSmallDisk(w *lab.Window) smallDisk {
	w.T.Helper()
	w.Stop()
	program, err := os.Stat(lab.Binary)
	lab.Must(w.T, err)
	holder := exec.CommandContext(w.T.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o "size=$1" small "$2" && echo mounted && exec sleep 1000`,
		"sh", fmt.Sprint(program.Size()+4<<20), w.State())
	out, err := holder.StdoutPipe()
	lab.Must(w.T, err)
	holder.Stderr = holder.Stdout
	if err := holder.Start(); err != nil {
		lab.Unavailable(w.T, err)
	}
	w.T.Cleanup(func() { _ = holder.Wait() })
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "mounted\n" {
		lab.Unavailable(w.T, fmt.Errorf("no small disk can be mounted here: %s", line))
	}
	disk := smallDisk{w, holder.Process.Pid}
	disk.startServer()
	return disk
}

func (d smallDisk) startServer() {
	d.w.T.Helper()
	start := exec.Command("nsenter", "--target", strconv.Itoa(d.holder), "--user", "--mount", "--preserve-credentials",
		lab.Binary, "server", "start", "--workspace", d.w.Root)
	start.Env = d.w.Env()
	if out, err := start.CombinedOutput(); err != nil {
		d.w.T.Fatalf("%v: %s", err, out)
	}
	d.w.Start()
}

func (d smallDisk) fill() (free func()) {
	d.w.T.Helper()
	ballast := filepath.Join("/proc", strconv.Itoa(d.holder), "root", d.w.State(), "ballast")
	if err := os.WriteFile(ballast, make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.w.T.Fatalf("the disk did not fill: %v", err)
	}
	return func() { lab.Must(d.w.T, os.Remove(ballast)) }
}

func TestAFullDiskRefusesMessagesAndLosesNothing(t *testing.T) {
	w := open(t)
	disk := moveToSmallDisk(w)
	a := w.Spawn("demo", "builder", "--turn", "10ms")
	pid := a.Pane().PID
	a.Drafts("x")
	accepted := a.Send("Accepted while there was room.")

	free := disk.fill()
	tooMuch := "No room. " + strings.Repeat("word ", 20_000)
	lab.Contains(t, "the refusal", w.Refused(protocol.CodeStorage, "send", "builder", tooMuch), "disk", "full")
	w.Refused(protocol.CodeStorage, "task", "create", "No room", "--details", tooMuch)
	lab.Contains(t, "the status", w.Run("server", "status").Stdout, "disk", "full")

	// Its hold is over, but the attempt cannot be recorded, and a crash would then have it typed twice.
	a.Press(lab.Backspace)
	a.Until("to have no draft", func(p protocol.Pane) bool { return !p.Draft && !p.Typing })
	lab.Throughout(t, lab.AWhile, "nothing is typed", func() bool { return a.Heard(accepted.Body) == 0 })

	free()
	a.Finishes(accepted)
	a.Finishes(a.Send("There is room again."))
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	lab.Eventually(t, "the problem to go", func() bool { return len(lab.Call(w, protocol.WindowGet, protocol.Empty{}).Problems) == 0 })

	w.Kill()
	disk.startServer()
	lab.Equal(t, "messages", len(w.Messages(func(protocol.Message) bool { return true })), 2)
	lab.Equal(t, "tasks", len(lab.Ask[[]protocol.Task](w, "task", "list")), 0)
	lab.Equal(t, "copies of the refused message", a.Heard("No room."), 0)
}

// These are offsets in SQLite's file format.
const userVersion, pageSize = 60, 4096

func spoilPages(file []byte) []byte {
	return append(file[:pageSize], bytes.Repeat([]byte{0xa5}, len(file)-pageSize)...)
}

func TestDamageUnderARunningServerRefusesMessagesAndEndsNoAgent(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "builder", "--turn", "10ms")
	pid := a.Pane().PID
	kept := a.Finishes(a.Send("Worth keeping."))

	// After another connection's checkpoint, the server has to read the file and not its cache.
	other, err := sql.Open("sqlite", w.Database()+"?_pragma=busy_timeout(30000)")
	lab.Must(t, err)
	_, err = other.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	lab.Must(t, errors.Join(err, other.Close()))
	sound := lab.ReadFile(t, w.Database())
	spoiled := string(spoilPages([]byte(sound)))
	lab.WriteFile(t, w.Database(), spoiled)

	lab.Contains(t, "the refusal", w.Refused(protocol.CodeStorage, "send", "builder", "Not accepted."), w.Database(), "damaged")
	a.Enters("The person can still work.")
	a.PromptWith("The person can still work.")
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	lab.Equal(t, "copies of the refused message", a.Heard("Not accepted."), 0)
	lab.Equal(t, "the file is untouched", lab.ReadFile(t, w.Database()) == spoiled, true)

	w.Kill()
	lab.WriteFile(t, w.Database(), sound)
	w.Start()
	lab.Equal(t, "the message, from the backup", lab.StateOf(w.Current(kept)), string(protocol.ReceivedAndStarted))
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
			a := w.Prepare("demo", "builder").Launch("--load", "1h")
			kept := a.Send("Worth keeping.")
			w.Stop()
			sound, err := os.ReadFile(w.Database())
			lab.Must(t, err)
			spoiled := c.spoil(bytes.Clone(sound))
			lab.WriteFile(t, w.Database(), string(spoiled))

			oneLine(t, w.Run("send", "builder", "Not accepted."), w.Database(), c.want)
			after, err := os.ReadFile(w.Database())
			lab.Must(t, err)
			lab.Equal(t, "the file is untouched", bytes.Equal(after, spoiled), true)

			lab.WriteFile(t, w.Database(), string(sound))
			w.Start()
			lab.Equal(t, "the message, from the backup", w.Current(kept).Status, protocol.StatusQueued)
		})
	}
}
