package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestWhatIsDeletedUnderAServerComesBack(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*lab.Window) error{
		"its socket":    func(w *lab.Window) error { return os.Remove(w.Socket) },
		"all sockets":   func(w *lab.Window) error { return os.RemoveAll(filepath.Dir(w.Socket)) },
		"its database":  func(w *lab.Window) error { return os.Remove(w.Database()) },
		"its log":       func(w *lab.Window) error { return os.Remove(w.Database() + "-wal") },
		"its folder":    func(w *lab.Window) error { return os.RemoveAll(w.State()) },
		"all state":     func(w *lab.Window) error { return os.RemoveAll(w.Home.State) },
		"state, moved":  func(w *lab.Window) error { return os.Rename(w.Home.State, w.Home.State+".trash") },
		"the registry":  func(w *lab.Window) error { return os.RemoveAll(w.Home.Registry()) },
		"the workspace": func(w *lab.Window) error { return os.RemoveAll(w.Root) },
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t)
			a := w.Spawn("demo", "a", "--turn", "10ms")
			server, pid := w.PID(), a.Pane().PID
			w.Output("pause")
			before := a.Send("Accepted before.")
			w.Dir = w.Scratch
			lab.Must(t, spoil(w))

			after := a.Send("Accepted after.")
			lab.Equal(t, "the server", lab.Ask[protocol.InitializeResult](w, "server", "status").PID, server)
			lab.Eventually(t, "the holder's socket, the program and the entry for other windows", func() bool {
				return w.Run("read", "a").Code == 0 && lab.Exists(w.Program()) && lab.Exists(filepath.Join(w.Home.Registry(), w.Key+".json"))
			})
			w.Kill()
			w.Start()
			w.Output("resume")
			a.Starts(before)
			a.Finishes(after)
			lab.Equal(t, "the agent", a.Pane().PID, pid)
			w.Stop()
			lab.Equal(t, "holders left", len(w.Holders()), 0)
		})
	}
}

func TestAgentsAreFoundAgainWhenAllStateWentWithTheServer(t *testing.T) {
	w := open(t)
	a := w.Spawn("claude", "builder")
	u, pid := a.Work(), a.Pane().PID
	w.Kill()
	lab.Must(t, os.RemoveAll(w.Home.State))
	w.Start()
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	lab.Contains(t, "the list of panes", u.Tool("panes", arguments{}), "builder", `"you":true`)
	u.End()
	lab.Equal(t, "the start rests on the transcript", lab.RestsOn(a.Finishes(a.Send("Found again.")), protocol.SourceTranscript), true)
}

func TestAVerbInADeletedWorkspaceReachesItsServer(t *testing.T) {
	w := open(t)
	w.Spawn("demo", "builder")
	cmd := w.Machine.Person("project").Command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `/bin/rm -r "$PWD" && wilco panes && wilco server stop`}
	lab.Contains(t, "the output", lab.Output(t, cmd), "builder", "Stopped")
}

func TestADatabaseThatCannotBeWrittenAgainRefusesMessagesAndStrandsNoAgent(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "a", "--turn", "10ms")
	lab.Must(t, os.Rename(w.Database(), w.Database()+".old"))
	lab.WriteFile(t, w.Database(), "")
	lab.Contains(t, "the refusal", w.Refused(protocol.CodeStorage, "send", "a", "Not accepted."), w.Database(), "replaced")
	a.Enters("The person can still work.")
	a.PromptWith("The person can still work.")
	w.Stop()
	lab.Equal(t, "holders left", len(w.Holders()), 0)
}
