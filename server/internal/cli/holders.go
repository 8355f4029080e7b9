package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/client"
	"wilco/server/internal/holder"
	"wilco/server/internal/paths"
)

// examineHolders asks each holder of the workspace itself, so that it needs no server.
func (a *app) examineHolders(panes []protocol.Pane, served bool) []protocol.Problem {
	root, _ := client.Workspace(a.workspaceFlag)
	workspace, _ := paths.Find(root) // Asking the server has named any error of these two.
	socket := cmp.Or(os.Getenv(protocol.EnvSocket), workspace.Socket)
	holders := holder.Running(socket)
	runs := slices.Sorted(maps.Keys(holders))

	problems := make([]protocol.Problem, len(runs))
	var asking sync.WaitGroup
	for i, run := range runs {
		asking.Go(func() {
			if err := (holder.Address{Server: socket, Run: run}).Check(); err != nil && holders[run].Running() {
				problems[i].Message = describeSilence(holders[run], panes, err)
			}
		})
	}
	asking.Wait()
	if len(runs) > 0 && !served {
		problems = append(problems, protocol.Problem{Message: fmt.Sprintf(
			"No server answers, and agents are running (%d), so no message reaches them. `wilco server restart` takes them up.", len(runs))})
	}
	return slices.DeleteFunc(problems, func(p protocol.Problem) bool { return p.Message == "" })
}

func describeSilence(process pty.Process, panes []protocol.Pane, cause error) string {
	name, remedy := "A pane", ""
	for _, pane := range panes {
		if slices.ContainsFunc(pty.Ancestors(pane.PID), func(p pty.Process) bool { return p.PID == process.PID }) {
			name, remedy = pane.Name, fmt.Sprintf(" `wilco restart %s` replaces it, which cuts any turn.", pane.Name)
		}
	}
	if pty.Stopped(process.PID) {
		return fmt.Sprintf("%s is held up: its holder (process %d) is suspended. `kill -CONT %[2]d` continues it.", name, process.PID)
	}
	return fmt.Sprintf("%s is held up: %v (process %d).%s", name, cause, process.PID, remedy)
}
