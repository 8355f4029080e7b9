package hub

import (
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/queue"
)

// address sets a message's target from what its sender wrote.
func (h *Hub) address(msg *queue.Message, to string) error {
	to = strings.TrimSpace(to)
	if slash := strings.LastIndex(to, "/"); slash >= 0 {
		workspace, err := h.windowAt(strings.TrimSpace(to[:slash]))
		if err != nil {
			return err
		}
		if to = strings.TrimSpace(to[slash+1:]); workspace != h.options.Workspace {
			return h.addressAbroad(msg, workspace, to)
		}
	}
	if err := checkTarget(to); err != nil {
		return err
	}
	s, err := h.seatFor(to)
	switch {
	case err != nil && h.queue.Awaits(to):
		msg.To = to
	case err != nil:
		return err
	case s.Name == msg.From:
		return protocol.Errorf(protocol.CodeInvalidParams, "You are %s, and a pane cannot send to itself. Name another pane.", s.Name)
	default:
		msg.To = s.Name
	}
	return nil
}

// addressReply sends a reply to the other party of the message that it answers.
func (h *Hub) addressReply(msg, parent *queue.Message) error {
	followUp := parent.From == msg.From
	switch {
	case parent.Remote != nil && parent.Remote.Inbound != followUp:
		return h.addressAbroad(msg, parent.Remote.Workspace, parent.Remote.Pane)
	case followUp:
		return h.address(msg, parent.To)
	}
	return h.address(msg, parent.From)
}

func (h *Hub) addressAbroad(msg *queue.Message, workspace, pane string) error {
	msg.To, msg.Remote = h.addressOf(workspace)+"/"+pane, &queue.Remote{Workspace: workspace, Pane: pane}
	return checkTarget(pane)
}

func checkTarget(name string) error {
	switch queue.Fold(name) {
	case "":
		return protocol.Errorf(protocol.CodeInvalidParams, "The message has no target. Name a pane.")
	case protocol.Person:
		return protocol.Errorf(protocol.CodeInvalidParams, "The person has no pane to send to. Answer in your own conversation, which they read.")
	case protocol.Wilco:
		return protocol.Errorf(protocol.CodeInvalidParams, "Wilco's notices need no reply.")
	case protocol.All:
		return protocol.Errorf(protocol.CodeInvalidParams, "%q means the agents of your own window, and is not a single target. Name one pane.", protocol.All)
	}
	return nil
}

// windowAt returns the workspace that a folder's name or path stands for. A
// window whose server has stopped is meant only if no running one fits.
func (h *Hub) windowAt(folder string) (string, error) {
	running, path := h.runningWindows(), filepath.Clean(folder)
	if resolved, err := paths.Real(path); err == nil && filepath.IsAbs(path) {
		path = resolved
	}
	for _, windows := range [][]string{running, h.met} {
		fitting := slices.DeleteFunc(slices.Clone(windows), func(workspace string) bool {
			if strings.Contains(folder, "/") {
				return workspace != path
			}
			return !sameFolderName(workspace, folder)
		})
		switch len(fitting) {
		case 0:
		case 1:
			return fitting[0], nil
		default:
			return "", protocol.Errorf(protocol.CodeAmbiguous, "%d windows have a folder named %q. Use the full path: %s.", len(fitting), folder, listed(fitting))
		}
	}
	addresses := make([]string, len(running))
	for i, workspace := range running {
		addresses[i] = h.addressOf(workspace)
	}
	return "", notAmong("window", folder, addresses)
}

// addressOf is a window's folder name, or its path where another window has that name too.
func (h *Hub) addressOf(workspace string) string {
	for _, other := range h.runningWindows() {
		if other != workspace && sameFolderName(other, workspace) {
			return workspace
		}
	}
	return filepath.Base(workspace)
}

func (h *Hub) runningWindows() []string {
	windows := []string{h.options.Workspace}
	for _, peer := range h.peers {
		windows = append(windows, peer.Workspace)
	}
	return windows
}

func sameFolderName(a, b string) bool {
	return queue.Fold(filepath.Base(a)) == queue.Fold(filepath.Base(b))
}
