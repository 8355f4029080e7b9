package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/holder"
)

func (set *Set) launch(pane engine.Pane, around protocol.Terminal) (none engine.Launched, _ error) {
	profile, err := set.profileIn(pane)
	if err != nil {
		return none, err
	}
	token, began := rand.Text(), time.Now()
	s := set.newSession(engine.RunID(holder.RunOf(token)), pane.Name)
	request := agent.Request{
		Args: pane.Args, Env: set.environment(around.Env, pane.Name, token), Dir: pane.Cwd, Restart: pane.ID != "",
		Wilco: set.Wilco, Files: filepath.Join(set.State, "wiring"), Private: set.folderOf(s.run),
	}
	if pane.Front == "" {
		request.Resume, request.Place = pane.Conversation, agent.Place(pane.Place)
	}
	launch, err := profile.Launch(request)
	var first holder.Report
	if err == nil {
		s.note = newNote(pane, around, launch, s.run)
		s.note.Files = readWiring(append(launch.Files, request.Private))
		_ = os.MkdirAll(request.Private, 0o700) // Without it, only an exit while there is no server goes unrecorded.
		s.holder, first, err = holder.Start(set.Wilco, set.addressOf(s.run), holder.Spec{
			Argv: launch.Argv, Env: launch.Env, Dir: launch.Dir,
			Cols: around.Cols, Rows: around.Rows, Light: around.Light, Scrollback: set.settings.Limits.Scrollback,
			// What a person detaches from their own shell, such as an editor, is theirs.
			Adopt:  !profile.Traits().Shell,
			Folder: request.Private, Revive: []string{set.Wilco, "server", "start", "--workspace", set.Workspace}, Note: s.note.encode(),
		}, set.CrashLog)
	}
	if err != nil {
		_ = os.RemoveAll(request.Private)
		if errors.Is(err, exec.ErrNotFound) && len(launch.Argv) > 0 {
			return none, protocol.Errorf(protocol.CodeSpawnFailed, "%s is not installed: there is no %q on PATH. Install it, or add its folder to PATH.", profile.Title, launch.Argv[0])
		}
		return none, protocol.Errorf(protocol.CodeSpawnFailed, "%s could not be started: %v.", profile.Title, err)
	}

	s.program = pty.Process{PID: first.Run.PID, Started: first.Run.Started}
	s.log.Info("agent started", zap.String("agent", profile.Name), zap.Int("pid", s.program.PID))
	s.profile, s.reader, s.conversation, s.place = profile, launch.Reader, launch.Conversation, launch.Place
	s.follow(profile, agent.Subject{PID: s.program.PID, Argv: launch.Argv, Env: launch.Env, Dir: launch.Dir, Conversation: s.conversation, Since: began})
	s.receive(first)
	s.nudge() // A program that draws nothing still gets a first look.
	s.begin()
	return engine.Launched{
		Run: s.run, PID: s.program.PID, Started: s.program.Started,
		Conversation: s.conversation, Place: core.Place(s.place), Traits: profile.Traits(),
	}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path)
}

// profileIn returns the profile of a pane whose folder is there.
func (set *Set) profileIn(pane engine.Pane) (*agent.Profile, error) {
	if !isFolder(pane.Cwd) {
		return nil, core.Invalid("There is no folder %q to start the agent in. Give the full path of one that exists.", pane.Cwd)
	}
	profile, ok := set.Profiles.Lookup(pane.Agent)
	if !ok {
		return nil, core.NotFound("There is no agent %q any more.", pane.Agent)
	}
	return profile, nil
}

func (set *Set) checkResume(q engine.CheckResume) error {
	pane := q.Pane
	if q.MoveTo == "" && !isFolder(pane.Cwd) {
		return protocol.Errorf(protocol.CodeNoFolder, "The folder that %s worked in is gone: %s. Make it again, or restart with --cwd.", pane.Name, pane.Cwd)
	}
	moved := pane
	moved.Cwd = cmp.Or(q.MoveTo, pane.Cwd)
	profile, err := set.profileIn(moved)
	if err != nil || pane.Front != "" {
		return err
	}
	place := agent.Place(pane.Place)
	if folder := profile.OnlyFolder(pane.Conversation, place); folder != "" && (q.MoveTo != "" && q.MoveTo != folder || !isFolder(folder)) {
		return protocol.Errorf(protocol.CodeNoFolder, "%s can go on with its conversation only in %s. Make that folder again, or start a new agent.", profile.Title, folder)
	}
	if err := profile.CheckResume(pane.Conversation, place, q.Env, pane.Cwd); err != nil {
		return protocol.Errorf(protocol.CodeSpawnFailed,
			"%s was left as it is, because %v. Bring that back or restart from a terminal that has its variables; to start afresh, close the pane.", pane.Name, err)
	}
	return nil
}

func (set *Set) addressOf(run engine.RunID) holder.Address {
	return holder.Address{Server: set.Socket, Run: string(run)}
}

// environment is the client's, with what the agent needs to know of its pane.
func (set *Set) environment(clientEnv []string, name, token string) (env []string) {
	vars := map[string]string{}
	for _, pair := range clientEnv {
		if key, value, ok := strings.Cut(pair, "="); ok {
			vars[key] = value
		}
	}
	path := filepath.Dir(set.Wilco)
	if vars["PATH"] != "" {
		path += string(os.PathListSeparator) + vars["PATH"]
	}
	maps.Copy(vars, map[string]string{
		"PATH":                path,
		protocol.EnvWorkspace: set.Workspace,
		protocol.EnvSocket:    set.Socket,
		protocol.EnvPane:      name,
		protocol.EnvToken:     token,
	})
	for _, key := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, key+"="+vars[key])
	}
	return env
}
