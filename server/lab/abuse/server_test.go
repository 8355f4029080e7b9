// Package abuse tests a whole server under heavy use and with a stranger at its
// door. The server runs in the test's process, where its goroutines can be counted.
package abuse

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/daemon"
	"wilco/server/internal/demo"
	"wilco/server/internal/paths"
)

// patience bounds every wait. It is only ever spent on a failure.
const patience = 2 * time.Minute

// TestMain doubles as the demo agent, and as another user's program.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "demo-agent":
		if err := demo.Run(context.Background(), os.Args[2:]); err != nil {
			fmt.Println(err)
		}
	case len(os.Args) > 1 && os.Args[1] == "knock":
		fmt.Print(knock(os.Args[2]))
	default:
		os.Exit(m.Run())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type server struct {
	paths.Workspace
	t      *testing.T
	person *client.Client
}

func serve(t *testing.T) *server {
	home, err := os.MkdirTemp("", "") //nolint:usetesting // A socket's path must be short.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	t.Setenv(paths.EnvHome, home)
	s := &server{t: t}
	s.Workspace, err = paths.Find(home)
	must(t, err)

	stopped := make(chan error, 1)
	go func() { stopped <- daemon.Run(t.Context(), home) }()
	t.Cleanup(func() { must(t, <-stopped) })
	s.eventually(func() (err error) {
		s.person, err = s.connect(nil)
		return err
	})
	return s
}

func (s *server) connect(onEvent func(protocol.Event)) (*client.Client, error) {
	return client.Connect(s.t.Context(), client.Options{Socket: s.Socket, OnEvent: onEvent})
}

func (s *server) eventually(try func() error) {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			s.t.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func ask[P, R any](c *client.Client, method protocol.Method[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return client.Call(ctx, c, method, params)
}
