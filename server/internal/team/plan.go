package team

import (
	"fmt"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
)

// Action is what it takes to have a member running.
type Action string

// The actions.
const (
	Start  Action = "start"
	Leave  Action = "leave"
	Resume Action = "resume"
	// Replace is for a pane whose conversation belongs to another agent or folder.
	Replace Action = "replace"
)

// A Step is what is to happen to one member.
type Step struct {
	Member
	Action Action `json:"action"`
	Folder string `json:"folder"`
	// Pane is the present name of its pane, if it has one.
	Pane string `json:"pane,omitempty"`
	// Note says how that pane differs from the file.
	Note string `json:"note,omitempty"`

	PaneID string `json:"-"`
	// Closed reports that the pane is no longer listed.
	Closed bool `json:"-"`
}

// World is all that a plan depends on beside the file.
type World struct {
	Window   protocol.Window
	Panes    []protocol.Pane
	Settings config.Settings
	// Place returns the folder for a member of a branch, or of none.
	Place func(branch string) (folder string, _ error)
	// MadeFor returns the branch for which Wilco made the worktree that a folder is in, if it did.
	MadeFor func(folder string) string
	// Installed refuses an agent whose program is missing.
	Installed func(agent string) error
}

// Plan returns a step for each member. Its error is [Mistakes].
func (f File) Plan(w World) ([]Step, error) {
	c, listed := checker{path: f.Path}, len(w.Panes)
	var steps []Step
	for _, m := range f.Members {
		folder, err := w.Place(m.Worktree)
		if err != nil {
			c.mistake(m.lines["worktree"], "%v", err)
		}
		step := w.step(m, folder)
		steps = append(steps, step)

		if err := w.checkAgent(step); err != nil {
			c.mistake(m.lines["agent"], "%v", err)
		}
		if limit := w.Settings.Limits.BodyBytes; len(m.Prompt) > limit {
			c.mistake(m.lines["prompt"], "the prompt is over the limit of %d bytes for a message (limits.body_bytes)", limit)
		}
		if name := w.nameTaken(step); name != "" {
			c.mistake(m.Line, "another pane is named %s; rename it, or close it with `wilco close %[1]s`", name)
		}
		if step.PaneID == "" || step.Closed {
			if listed++; listed == w.Settings.Limits.Panes+1 {
				c.mistake(m.Line, "with %s the window would be over its limit of %d panes (limits.panes)", m.Name, listed-1)
			}
		}
	}
	return steps, c.err()
}

func (w World) step(m Member, folder string) Step {
	step := Step{Member: m, Action: Start, Folder: folder}
	pane, closed := w.paneOf(m)
	if pane.ID == "" {
		return step
	}
	step.Pane, step.PaneID, step.Closed = pane.Name, pane.ID, closed
	// An agent may have changed the branch in its worktree, which is still its own.
	inPlace := pane.Cwd == folder || m.Worktree != "" && w.MadeFor(pane.Cwd) == m.Worktree
	switch same := inPlace && pane.Agent == m.Agent; {
	case same && Running(pane):
		step.Action, step.Folder = Leave, pane.Cwd
	case same:
		step.Action, step.Folder = Resume, pane.Cwd
	case Running(pane):
		step.Action, step.Note = Leave, fmt.Sprintf("It still runs %s in %s. After `wilco down`, a new conversation replaces that.", pane.Agent, pane.Cwd)
	default:
		step.Action, step.Note = Replace, fmt.Sprintf("It ran %s in %s, so it gets a new conversation.", pane.Agent, pane.Cwd)
	}
	return step
}

// Running reports a pane whose agent has not ended.
func Running(p protocol.Pane) bool { return p.Activity != protocol.ActivityExited }

// paneOf returns a member's newest listed pane, or else the one that was closed last.
func (w World) paneOf(m Member) (_ protocol.Pane, closed bool) {
	for _, p := range slices.Backward(w.Panes) {
		if core.Fold(p.Member) == core.Fold(m.Name) {
			return p, false
		}
	}
	for _, p := range w.Window.Closed {
		if core.Fold(p.Member) == core.Fold(m.Name) {
			return protocol.Pane{ID: p.ID, Name: p.Name, Agent: p.Agent, Cwd: p.Cwd, Activity: protocol.ActivityExited}, true
		}
	}
	return protocol.Pane{}, false
}

func (w World) checkAgent(step Step) error {
	var names []string
	for _, agent := range w.Window.Agents {
		switch {
		case agent.Name != step.Agent && !agent.PersonOnly:
			names = append(names, agent.Name)
		case agent.Name != step.Agent:
		case agent.PersonOnly:
			return fmt.Errorf("%s runs any command, so a file that comes with a repository cannot start it; use `wilco spawn %[1]s`", agent.Name)
		case step.Action == Leave:
			return nil
		default:
			return w.Installed(agent.Name)
		}
	}
	return core.NotAmong("agent", step.Agent, names)
}

// nameTaken returns the name that a step's pane would get, if another has it.
func (w World) nameTaken(step Step) string {
	name := step.Name
	if step.Action == Resume || step.Action == Leave {
		name = step.Pane
	}
	for _, p := range w.Panes {
		if p.ID != step.PaneID && core.Fold(p.Name) == core.Fold(name) {
			return p.Name
		}
	}
	return ""
}
