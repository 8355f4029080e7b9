package engine

import (
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Caller is the id of the pane that makes a request, or empty for the person.
type Caller string

// Client is what is known of the process at the other end of a connection.
type Client struct {
	// Line is that process and its ancestors, nearest first.
	Line []Process
	// Jobs has the process of each run whose conversation has moved to the background, or 0 if it has not said.
	Jobs map[RunID]int
	// TokenOf is the run that its token would belong to, if it gave one.
	TokenOf RunID
	// Editor reports that it says it is one.
	Editor bool
}

// Process is a running program.
type Process struct {
	PID int
	// Session is the process that leads its terminal's session, which outlasts the parents between the two.
	Session int
	Agent   bool
	// Holds is the run of a holder, which adopts what its agent detaches.
	Holds RunID
}

var errNoPane = core.Forbidden("This pane is no longer running in this server, so its %s is not valid. Resume the pane with `wilco restart`.", protocol.EnvToken)

// Identify says who a client is. A process inside a pane is that pane, whatever its token says.
func (e *Engine) Identify(c Client) (Caller, error) {
	var named, nearest *pane
	depth := len(c.Line)
	for _, p := range e.panes {
		if !p.running() {
			continue
		}
		if p.run == c.TokenOf {
			named = p
		}
		if at := c.inside(p.PID, p.run, e.isShell(p.Agent)); at >= 0 && at < depth {
			nearest, depth = p, at
		}
	}
	// Jobs share one daemon, which may be the child of any pane. A new job has only its token to show.
	if job, moved := c.Jobs[c.TokenOf]; named != nil && (nearest == nil || moved && job == 0) {
		nearest = named
	}
	if nearest != nil {
		return Caller(nearest.ID), nil
	}
	for _, peer := range e.peers {
		for _, p := range peer.Panes {
			if p.PID != 0 && c.inside(p.PID, "", e.isShell(p.Agent)) >= 0 {
				return "", core.Forbidden("This call comes from inside %s, a pane of %s. It reaches this window only by messages to %s/PANE.", p.Name, peer.Workspace, e.addressOf(e.workspace))
			}
		}
	}
	if c.TokenOf != "" {
		return "", errNoPane
	}
	return "", nil
}

// inside returns how far up the line a pane's program, job or holder is, or -1.
func (c Client) inside(pid int, run RunID, shell bool) int {
	at := slices.IndexFunc(c.Line, func(p Process) bool { return p.Session == pid || p.PID == c.Jobs[run] || run != "" && p.Holds == run })
	if at < 0 || !shell {
		return at
	}
	// A shell is the person's own. So is an editor that they open from it, with that editor's terminals.
	below := c.Line[:max(at, slices.IndexFunc(c.Line, func(p Process) bool { return p.PID == pid }))]
	if (at > 0 || c.Editor) && !slices.ContainsFunc(below, func(p Process) bool { return p.Agent }) {
		return -1
	}
	return at
}

func (e *Engine) isShell(profile string) bool {
	at := slices.IndexFunc(e.agents, func(a Agent) bool { return a.Name == profile })
	return at >= 0 && e.agents[at].Traits.Shell
}

// party returns the caller as a sender.
func (e *Engine) party(caller Caller) (core.Party, error) {
	if caller == "" {
		return core.Person, nil
	}
	if p := e.paneWithID(string(caller)); p != nil && !p.Closed {
		return p.party(), nil
	}
	return core.Party{}, errNoPane
}

// mayManage lets a pane close or rename only itself and the panes that it started.
func mayManage(by core.Party, p *pane, verb string) error {
	if by.IsPane() && by.Pane != p.ID && by.Pane != p.Parent {
		return core.Forbidden("A pane may %s only itself and the panes that it started, and %s is neither. Ask the person to do it.", verb, p.Name)
	}
	return nil
}
