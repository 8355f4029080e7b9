// Package notify calls the person: on their desktop, and by a program of theirs.
//
// It must not know when that is due.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gen2brain/beeep"
	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/config"
)

// commandTime is how long the person's program may run.
const commandTime = 30 * time.Second

func init() { beeep.AppName = "Wilco" }

// Caller makes the calls of one window.
type Caller struct {
	Workspace string
	Log       *zap.Logger
	// Ran is told how each run of the person's program has ended.
	Ran func(error)
}

// Call never waits, and neither way of calling waits for the other.
func (c Caller) Call(events []protocol.CallEvent, settings config.Notify) {
	call := describe(c.Workspace, events)
	if settings.Desktop {
		go func() {
			if err := beeep.Notify(call.Title, asText(call.Body), ""); err != nil {
				c.Log.Info("there is no desktop to notify", zap.Error(err))
			}
		}()
	}
	if len(settings.Command) > 0 {
		go func() { c.Ran(run(settings.Command, call)) }()
	}
}

// run starts the program in the person's home, so that no file of a repository can stand in for it.
func run(command []string, call protocol.Call) error {
	input, err := json.Marshal(call)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTime)
	defer cancel()
	home, _ := os.UserHomeDir()
	program := command[0]
	if rest, atHome := strings.CutPrefix(program, "~/"); atHome {
		program = filepath.Join(home, rest)
	}
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Dir, cmd.Stdin = home, bytes.NewReader(append(input, '\n'))
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err = cmd.Run(); ctx.Err() != nil {
		return fmt.Errorf("it did not end within %v", commandTime)
	}
	return err
}
