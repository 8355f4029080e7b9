package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/paths"
)

// A window is one workspace and its server. Its methods belong to the test's own goroutine, except for run.
type window struct {
	*rig
	paths.Workspace
	conn    *client.Client
	agents  []*agent
	journal journal
}

// open starts a window on a machine of its own, beside the other tests.
func open(t *testing.T, changes ...settings) *window {
	t.Helper()
	t.Parallel()
	return newRig(t, changes...).window("project")
}

// openWithProfile is open for a person who has a profile of their own.
func openWithProfile(t *testing.T, name, text string, changes ...settings) *window {
	t.Helper()
	t.Parallel()
	r := newRig(t, changes...)
	r.writeProfile(name, text)
	return r.window("project")
}

func (r *rig) writeProfile(name, text string) {
	r.t.Helper()
	writeFile(r.t, filepath.Join(r.home.Config, "profiles", name+".toml"), text)
}

// window starts a server for a folder, given relative to the rig's.
func (r *rig) window(folder string) *window {
	r.t.Helper()
	w := &window{rig: r, Workspace: r.home.Workspace(filepath.Join(r.dir, folder))}
	must(r.t, os.MkdirAll(w.Root, 0o700))
	r.t.Cleanup(w.finish)
	w.start()
	return w
}

// start starts the server unless it is running, and follows its events.
func (w *window) start() {
	w.t.Helper()
	ask[any](w, "server", "start")
	if w.conn != nil {
		w.conn.Close()
	}
	conn, err := client.Connect(w.t.Context(), client.Options{Socket: w.Socket, Name: "e2e", OnEvent: w.journal.add})
	must(w.t, err)
	w.conn = conn
	for _, m := range call(w, protocol.Subscribe, protocol.Empty{}).Messages.Messages {
		w.journal.add(protocol.Event{Message: &m})
	}
}

// stop shuts the server down in good order.
func (w *window) stop() {
	w.t.Helper()
	ask[any](w, "server", "stop")
}

// kill ends the server as a crash would.
func (w *window) kill() {
	w.t.Helper()
	must(w.t, syscall.Kill(w.conn.Server().PID, syscall.SIGKILL))
	<-w.conn.Done()
}

func (w *window) finish() {
	if w.conn == nil {
		return
	}
	defer w.conn.Close()
	defer w.run(nil, "server", "stop")
	defer func() {
		if w.t.Failed() {
			w.t.Log(w.postMortem())
		}
	}()
	if !w.t.Failed() {
		w.audit()
	}
}

// outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	code           int
}

func (w *window) command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, append([]string{"--workspace", w.Root}, args...)...)
	cmd.Dir, cmd.Env = w.Root, append(w.env(), env...)
	return cmd
}

// run runs wilco in the workspace, with env on top of the person's environment.
func (w *window) run(env []string, args ...string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := w.command(ctx, env, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		fmt.Fprint(&stderr, err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// ask runs a verb that has to succeed, and returns its JSON.
func ask[T any](w *window, args ...string) T {
	w.t.Helper()
	return askWith[T](w, nil, args...)
}

func askWith[T any](w *window, env []string, args ...string) (value T) {
	w.t.Helper()
	out := w.run(env, append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(out.stdout), &value); err != nil || out.code != 0 {
		w.t.Fatalf("wilco %.200q exited with %d: %s%s", args, out.code, out.stdout, out.stderr)
	}
	return value
}

// refused runs a verb that has to be refused with code, and returns the reason given.
func (w *window) refused(code protocol.Code, args ...string) string {
	w.t.Helper()
	return w.refusedWith(nil, code, args...)
}

func (w *window) refusedWith(env []string, code protocol.Code, args ...string) string {
	w.t.Helper()
	out := w.run(env, append([]string{"--json"}, args...)...)
	var answer struct{ Error protocol.Error }
	if err := json.Unmarshal([]byte(out.stdout), &answer); err != nil || out.code != 1 || answer.Error.Code != code {
		w.t.Fatalf("wilco %.200q was to be refused with %d, and exited with %d: %s%s", args, code, out.code, out.stdout, out.stderr)
	}
	return answer.Error.Message
}

// call makes a request that has to succeed, as the person.
func call[P, R any](w *window, method protocol.Method[P, R], params P) R {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	result, err := client.Call(ctx, w.conn, method, params)
	if err != nil {
		w.t.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

// send sends as the person.
func (w *window) send(to, body string, flags ...string) protocol.Message {
	w.t.Helper()
	return ask[protocol.Message](w, append(append([]string{"send"}, flags...), "--", to, body)...)
}

// do applies a verb such as submit or withdraw to a message.
func (w *window) do(verb string, m protocol.Message) protocol.Message {
	w.t.Helper()
	return ask[protocol.Message](w, verb, m.ID)
}

// current returns the message as it is now.
func (w *window) current(m protocol.Message) protocol.Message {
	w.t.Helper()
	return call(w, protocol.MessageGet, protocol.IDParams{ID: m.ID})
}

// stateOf is the most telling word for a message: its hold, else its delivery state, else its status.
func stateOf(m protocol.Message) string {
	switch {
	case m.Status == protocol.StatusQueued:
		return string(m.Hold)
	case m.Status == protocol.StatusSent && m.Delivery != nil:
		return string(m.Delivery.State)
	}
	return string(m.Status)
}

// await waits for a message to have a hold, a delivery state or a final status.
func await[S ~string](w *window, m protocol.Message, state S) protocol.Message {
	w.t.Helper()
	eventually(w.t, fmt.Sprintf("%s to be %s", m.ID, state), func() bool {
		m = w.current(m)
		return stateOf(m) == string(state)
	})
	return m
}

// stays checks that a message has a state, and keeps it for a second.
func stays[S ~string](w *window, m protocol.Message, state S) {
	w.t.Helper()
	throughout(w.t, aWhile, fmt.Sprintf("%s is %s", m.ID, state), func() bool { return stateOf(w.current(m)) == string(state) })
}

// ended waits for the end of the turn that took a message.
func (w *window) ended(m protocol.Message) protocol.Message {
	w.t.Helper()
	eventually(w.t, "the end of the turn of "+m.ID, func() bool {
		m = w.current(m)
		return m.Turn != nil
	})
	return m
}

// messages lists those that match, oldest first.
func (w *window) messages(match func(protocol.Message) bool) (found []protocol.Message) {
	w.t.Helper()
	for page := (protocol.PageParams{}); ; {
		listed := call(w, protocol.MessageList, page)
		for _, m := range listed.Messages {
			if match(m) {
				found = append([]protocol.Message{m}, found...)
			}
		}
		if page.Before = listed.Next; page.Before == 0 {
			return found
		}
	}
}

// first waits for a message that matches, such as one that an agent or Wilco is about to send.
func (w *window) first(what string, match func(protocol.Message) bool) protocol.Message {
	w.t.Helper()
	eventually(w.t, what, func() bool { return len(w.messages(match)) > 0 })
	return w.messages(match)[0]
}
