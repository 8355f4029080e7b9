package engine

import (
	"cmp"
	"fmt"
	"time"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
)

// Configured brings new settings and profiles, and what is wrong with the files that they came from.
// The settings apply to waits that have begun too.
type Configured struct {
	Settings config.Settings
	Agents   []Agent
	Problems []protocol.Problem
}

func (c Configured) apply(e *Engine) {
	if c.Settings.History != e.settings.History {
		e.eraseAt = time.Time{}
	}
	e.settings, e.agents, e.problems = c.Settings, c.Agents, c.Problems
	e.windowChanged()
}

func (e *Engine) pause(core.Party, protocol.Empty) (protocol.Window, error) { return e.setPaused(true) }

func (e *Engine) resume(core.Party, protocol.Empty) (protocol.Window, error) {
	return e.setPaused(false)
}

func (e *Engine) setPaused(paused bool) (protocol.Window, error) {
	err := e.commit(Write{Paused: &paused})
	if err == nil {
		e.paused = paused
		e.windowChanged()
	}
	return e.describeWindow(), err
}

func (e *Engine) windowChanged() {
	for _, q := range e.queues {
		e.touch(q)
	}
	e.publishWindow()
}

func (e *Engine) publishWindow() {
	window := e.describeWindow()
	e.shownClosed = window.Closed
	e.publish(protocol.Event{Window: &window})
}

func (e *Engine) window(core.Party, protocol.Empty) (protocol.Window, error) {
	return e.describeWindow(), nil
}

func (e *Engine) describeWindow() protocol.Window {
	window := protocol.Window{
		Workspace: e.workspace, Paused: e.paused, DeepQueue: e.settings.Guards.DeepQueue,
		Problems: append([]protocol.Problem{}, e.problems...), Peers: []protocol.Peer{}, Closed: e.describeClosed(),
	}
	for _, agent := range e.agents {
		window.Agents = append(window.Agents, protocol.Agent{Name: agent.Name, Title: agent.Traits.Title, PersonOnly: agent.runsAnything()})
	}
	if e.fault != nil {
		window.Problems = append(window.Problems, protocol.Problem{Message: fmt.Sprintf("Messages are held, because %v. Agents keep running.", e.fault)})
	}
	for _, peer := range e.peers {
		peer.Address = e.addressOf(peer.Workspace)
		window.Peers = append(window.Peers, peer)
	}
	if window.Peers = append(window.Peers, e.machines.Peers...); e.machines.Problem != "" {
		window.Problems = append(window.Problems, protocol.Problem{Message: e.machines.Problem})
	}
	return window
}

func (e *Engine) snapshot(from core.Party, none protocol.Empty) (protocol.Snapshot, error) {
	panes, _ := e.listPanes(from, none)
	messages, unlisted := e.listMessages(from, protocol.PageParams{})
	tasks, err := e.listTasks(from, protocol.TaskListParams{})
	return protocol.Snapshot{Seq: e.lastEvent, Window: e.describeWindow(), Panes: panes, Messages: messages, Tasks: tasks}, cmp.Or(unlisted, err)
}
