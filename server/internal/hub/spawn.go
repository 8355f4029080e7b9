package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/pane"
	"wilco/server/internal/queue"
	"wilco/server/internal/store"
	"wilco/server/internal/wake"
)

// PaneSpawn starts an agent. It takes the place, and the waiting messages, of an ended pane of the same name.
func (h *Hub) PaneSpawn(ctx context.Context, caller Caller, params protocol.SpawnParams) (protocol.Pane, error) {
	return ask(ctx, h, func(now time.Time) (protocol.Pane, error) {
		if parent := h.seatWithID(caller.pane); parent != nil && parent.run != nil {
			params.Light = params.Light || parent.run.around.Light
			if len(params.Env) == 0 {
				params.Env, params.Cwd = parent.run.around.Env, cmp.Or(params.Cwd, parent.Cwd)
			}
		}
		record, err := h.newPane(now, params)
		if err != nil {
			return protocol.Pane{}, err
		}
		s, batch := &seat{Pane: record}, store.Batch{}
		old := h.seatNamed(s.Name)
		if old != nil {
			if old.running() || old.ending {
				return protocol.Pane{}, protocol.Errorf(protocol.CodeWrongState, "A pane named %s is running already. Choose another name.", old.Name)
			}
			s.Draft, batch.RemovedPanes = old.Draft, []string{old.ID}
		}
		closed := h.closedPane(s.Name)
		if closed != nil {
			s.Draft, batch.RemovedPanes = closed.Draft, []string{closed.ID}
		}
		if err := h.start(now, s, params.Terminal, batch); err != nil {
			return protocol.Pane{}, err
		}
		h.forgetClosed(closed)
		if old != nil {
			h.unlist(old)
		}
		h.seats = append(h.seats, s)
		return h.paneChanged(s), nil
	})
}

func (h *Hub) newPane(now time.Time, params protocol.SpawnParams) (*store.Pane, error) {
	profile, err := h.profileFor(params.Agent)
	if err != nil {
		return nil, err
	}
	name := h.freeName(profile.Name)
	if params.Name != "" {
		if name, err = cleanName(params.Name); err != nil {
			return nil, err
		}
	}
	if limit := h.Settings().Limits.Panes; len(h.seats) >= limit && h.seatNamed(name) == nil {
		return nil, protocol.Errorf(protocol.CodeLimit, "This window has %d panes, which is the limit (limits.panes). Close one first.", limit)
	}
	lastMessage, err := h.store.LastMessage()
	return &store.Pane{
		ID: newPaneID(), Name: name, Agent: profile.Name, Cwd: cmp.Or(params.Cwd, h.options.Workspace),
		Args: params.Args, CreatedAt: now, AfterMessage: lastMessage,
	}, unreadable(err)
}

// start runs a pane's program, and stores the pane along with batch. If either fails, nothing has changed.
func (h *Hub) start(now time.Time, s *seat, terminal protocol.Terminal, batch store.Batch) error {
	profile, err := h.profileFor(s.Agent)
	if err != nil {
		return err
	}
	if err := h.checkTerminal(s.Cwd, terminal); err != nil {
		return err
	}
	r := &run{
		token: rand.Text(), around: terminal, profile: profile, private: filepath.Join(h.runsFolder(), rand.Text()),
		heard: make(chan struct{}, 1), written: make(chan struct{}, 1), over: make(chan struct{}),
	}
	request := agent.Request{
		Args: s.Args, Env: h.paneEnv(terminal.Env, s.Name, r.token), Dir: s.Cwd, Restart: s.PID != 0,
		Wilco: h.options.Wilco, Files: filepath.Join(filepath.Dir(h.options.Database), "wiring"), Private: r.private,
	}
	if s.Front == "" {
		request.Resume, request.Place = s.Conversation, s.Place
	}
	launch, err := profile.Launch(request)
	if err == nil {
		r.term, err = pane.Start(pane.Spec{
			Argv: launch.Argv, Env: launch.Env, Dir: launch.Dir, Light: terminal.Light, Scrollback: h.Settings().Limits.Scrollback,
			Cols: terminal.Cols, Rows: terminal.Rows,
		}, h.log)
	}
	if err != nil {
		_ = os.RemoveAll(r.private)
	}
	switch {
	case errors.Is(err, exec.ErrNotFound) && len(launch.Argv) > 0:
		return protocol.Errorf(protocol.CodeSpawnFailed, "%s is not installed: there is no %q on PATH. Install it, or add its folder to PATH.", profile.Title, launch.Argv[0])
	case err != nil:
		return protocol.Errorf(protocol.CodeSpawnFailed, "%s could not be started: %v.", profile.Title, err)
	}

	record, process := *s.Pane, r.term.Process()
	record.PID, record.Started, record.EndedAt, record.ExitCode = process.PID, process.Started, time.Time{}, 0
	record.Front, record.Conversation, record.Place = "", launch.Conversation, launch.Place
	batch.Panes = append(batch.Panes, &record)
	if err := h.write(batch); err != nil {
		h.tending.Go(r.term.Close)
		return err
	}
	*s.Pane, s.run, r.reader = record, r, launch.Reader
	h.log.Info("agent started", zap.String("pane", s.Name), zap.String("agent", s.Agent), zap.Int("pid", s.PID))
	h.bringToFront(now, s, profile, agent.Subject{PID: s.PID, Argv: launch.Argv, Env: launch.Env, Dir: launch.Dir, Conversation: s.Conversation, Since: now})
	wake.Signal(r.heard) // A program that draws nothing still gets a first look.
	h.tending.Go(func() { h.tend(s, r) })
	return nil
}

// runsFolder has a private folder for each run.
func (h *Hub) runsFolder() string { return filepath.Join(filepath.Dir(h.options.Database), "runs") }

func (h *Hub) profileFor(name string) (*agent.Profile, error) {
	if profile, ok := h.profiles.Lookup(queue.Fold(name)); ok {
		return profile, nil
	}
	var names []string
	for _, profile := range h.profiles.All() {
		names = append(names, profile.Name)
	}
	return nil, notAmong("agent", name, names)
}

func (h *Hub) checkTerminal(dir string, terminal protocol.Terminal) error {
	limits := h.Settings().Limits
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return protocol.Errorf(protocol.CodeInvalidParams, "There is no folder %q to start the agent in. Give the full path of one that exists.", dir)
	}
	switch {
	case len(terminal.Env) == 0:
		return protocol.Errorf(protocol.CodeInvalidParams, "The request has no env. A pane gets its client's environment, never the server's.")
	case terminal.Cols < 0 || terminal.Rows < 0 || terminal.Cols > limits.Cols || terminal.Rows > limits.Rows:
		return protocol.Errorf(protocol.CodeLimit, "A pane cannot be %dx%d cells. The limit is %dx%d (limits.cols, limits.rows).",
			terminal.Cols, terminal.Rows, limits.Cols, limits.Rows)
	}
	return nil
}
