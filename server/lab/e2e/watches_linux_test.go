package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"wilco/protocol"
)

// starvedWindow starts a server in a user namespace of its own, in which one of inotify's limits is zero.
func (r *rig) starvedWindow(folder, limit string) *window {
	r.t.Helper()
	root := filepath.Join(r.dir, folder)
	must(r.t, os.MkdirAll(root, 0o700))
	start := exec.Command("/bin/sh", "-c", `echo 0 >"/proc/sys/user/$0" && exec "$@"`, limit, binary, "--workspace", root, "server", "start")
	start.Env = r.env()
	start.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := start.CombinedOutput()
	if start.Process == nil {
		unavailable(r.t, fmt.Errorf("no user namespace can be made here: %w", err))
	} else if err != nil {
		r.t.Fatalf("the server did not start: %v: %s", err, out)
	}
	return r.window(folder)
}

func TestAWindowWorksWithoutInotifyAndSaysWhy(t *testing.T) {
	t.Parallel()
	for limit, profile := range map[string]string{"watches": "codex", "instances": "claude"} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			w := r.starvedWindow("starved", "max_inotify_"+limit)

			a := w.spawn(profile, "a")
			for _, body := range []string{"For a new transcript.", "For the same one."} {
				m := a.finishes(a.send(body))
				eventually(t, "evidence from the transcript", func() bool { return restsOn(w.current(m), protocol.SourceTranscript) })
			}

			r.configure(settings{"guards.deep_queue": 3})
			eventually(t, "the settings to be read again", func() bool { return call(w, protocol.WindowGet, protocol.Empty{}).DeepQueue == 3 })

			r.window("later").spawn("demo", "b")
			w.sees("later/b")

			equal(t, "problems", len(call(w, protocol.WindowGet, protocol.Empty{}).Problems), 1)
			contains(t, "what doctor says", w.run(nil, "doctor").stdout, "fs.inotify.max_user_"+limit)
		})
	}
}
