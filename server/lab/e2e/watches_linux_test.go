package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

// starvedWindow starts a server in a user namespace of its own, in which one of inotify's limits is zero.
func starvedWindow(r *lab.Machine, folder, limit string) *lab.Window {
	r.T.Helper()
	root := filepath.Join(r.Scratch, folder)
	lab.Must(r.T, os.MkdirAll(root, 0o700))
	start := exec.Command("/bin/sh", "-c", `echo 0 >"/proc/sys/user/$0" && exec "$@"`, limit, lab.Binary, "--workspace", root, "server", "start")
	start.Env = r.Env()
	start.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := start.CombinedOutput()
	if start.Process == nil {
		lab.Unavailable(r.T, fmt.Errorf("no user namespace can be made here: %w", err))
	} else if err != nil {
		r.T.Fatalf("the server did not start: %v: %s", err, out)
	}
	return r.Window(folder)
}

func TestAWindowWorksWithoutInotifyAndSaysWhy(t *testing.T) {
	t.Parallel()
	for limit, profile := range map[string]string{"watches": "codex", "instances": "claude"} {
		t.Run(limit, func(t *testing.T) {
			r := newMachine(t)
			w := starvedWindow(r, "starved", "max_inotify_"+limit)

			a := w.Spawn(profile, "a")
			for _, body := range []string{"For a new transcript.", "For the same one."} {
				m := a.Finishes(a.Send(body))
				lab.Eventually(t, "evidence from the transcript", func() bool { return lab.RestsOn(w.Current(m), protocol.SourceTranscript) })
			}

			r.Configure(lab.Settings{"guards.deep_queue": 3})
			lab.Eventually(t, "the settings to be read again", func() bool { return lab.Call(w, protocol.WindowGet, protocol.Empty{}).DeepQueue == 3 })

			r.Window("later").Spawn("demo", "b")
			w.Sees("later/b")

			lab.Equal(t, "problems", len(lab.Call(w, protocol.WindowGet, protocol.Empty{}).Problems), 1)
			lab.Contains(t, "what doctor says", w.Run("doctor").Stdout, "fs.inotify.max_user_"+limit)
		})
	}
}
