package abuse

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/wire"
	"wilco/server/lab"
)

// knock tries one of the server's files or sockets, and says how far it got.
func knock(path string) string {
	_, err := os.ReadFile(path)
	if err == nil {
		return "read"
	}
	conn, err := net.Dial("unix", path)
	if errors.Is(err, fs.ErrPermission) {
		return "denied"
	} else if err != nil {
		return err.Error()
	}
	_ = wire.WriteFrame(conn, map[string]any{"id": 1, "method": protocol.Initialize.Name})
	if n, _ := conn.Read(make([]byte, 1)); n == 0 {
		return "hung up on"
	}
	return "answered"
}

func TestAnotherUserCanNeitherConnectNorRead(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run a program as another user")
	}
	const owner, stranger = 0, 65534
	s := serve(t)
	s.Spawn("demo", "a")
	holders, _ := filepath.Glob(filepath.Join(filepath.Dir(s.Socket), "*.hold"))
	lab.Must(t, errors.Join(os.Chmod(s.Scratch, 0o755), os.Chmod(s.Home.Config, 0o755))) // as a home folder often is
	self, err := os.ReadFile(s.Program())
	lab.Must(t, err)
	program := filepath.Join(s.Home.Config, "knock")
	lab.Must(t, os.WriteFile(program, self, 0o755))

	expect := func(uid uint32, want string, targets ...string) {
		t.Helper()
		for _, target := range targets {
			cmd := exec.CommandContext(t.Context(), program, target)
			cmd.Dir, cmd.Env = "/", []string{"GORACE=atexit_sleep_ms=0"}
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
			if got, err := cmd.CombinedOutput(); string(got) != want {
				t.Errorf("user %d at %s: got %q (%v), want %q", uid, filepath.Base(target), got, err, want)
			}
		}
	}
	files, sockets := []string{s.Database(), s.Database() + "-wal", s.Log()}, []string{s.Socket, paths.TerminalSocket(s.Socket), holders[0]}
	expect(owner, "read", files...)
	expect(owner, "answered", sockets...)
	expect(stranger, "denied", append(files, sockets...)...)

	// Even when someone has opened the way to the sockets.
	for _, path := range append(sockets, s.Home.State, filepath.Dir(s.Socket)) {
		lab.Must(t, os.Chmod(path, 0o777))
	}
	expect(stranger, "hung up on", sockets...)
	expect(stranger, "denied", files...)
}
