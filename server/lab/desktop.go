package lab

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// A Desktop is a real notification service, dunst, with a bus and a display of its own.
type Desktop struct {
	t T
	// Env has a program use it.
	Env []string
	log string
}

// Desktop starts one, which ends with the test.
func (m *Machine) Desktop() *Desktop {
	m.T.Helper()
	d := &Desktop{t: m.T, log: filepath.Join(m.Scratch, "notifications"), Env: []string{"HOME=" + m.Scratch, SystemPath()}}
	bus := d.firstLine("dbus-daemon", "--session", "--nofork", "--print-address", "--address", "unix:path="+filepath.Join(m.Scratch, "bus"))
	display := d.firstLine("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24")
	d.Env = append(d.Env, "DBUS_SESSION_BUS_ADDRESS="+bus, "DISPLAY=:"+display)

	log, err := os.Create(d.log)
	Must(m.T, err)
	defer log.Close()
	d.start(log, "stdbuf", "-oL", "dunst", "-print")
	Eventually(m.T, "dunst to be on the bus", func() bool {
		ask := exec.Command("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetNameOwner", "string:org.freedesktop.Notifications")
		ask.Env = d.Env
		return ask.Run() == nil
	})
	return d
}

func (d *Desktop) start(output io.Writer, program string, args ...string) {
	d.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout = d.Env, output
	if err := cmd.Start(); err != nil {
		Unavailable(d.t, err)
	}
	d.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

func (d *Desktop) firstLine(program string, args ...string) string {
	d.t.Helper()
	output, theirs, err := os.Pipe()
	Must(d.t, err)
	defer output.Close()
	d.start(theirs, program, args...)
	theirs.Close()
	line, err := bufio.NewReader(output).ReadString('\n')
	Must(d.t, err)
	return strings.TrimSpace(line)
}

var printedNotification = regexp.MustCompile(`(?s)appname: 'Wilco'\n\tsummary: '(.*?)'\n\tbody: '(.*?)'\n\ticon`)

// Shown returns Wilco's notifications so far, each as its title and the lines of its body.
func (d *Desktop) Shown() (shown []string) {
	for _, match := range printedNotification.FindAllStringSubmatch(ReadFile(d.t, d.log), -1) {
		shown = append(shown, match[1]+"\n"+match[2])
	}
	return shown
}
