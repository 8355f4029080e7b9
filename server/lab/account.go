package lab

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wilco/server/internal/demo"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

// An Account is what an agent needs to start, and where it leaves its record.
type Account struct {
	Home string
	// Env goes on top of the person's environment when the agent starts or restarts.
	Env []string
	// Model is what a real agent talks to.
	Model *stub.Model
}

// NewAccount makes a home in which real agents boot straight to their composer in project.
func (m *Machine) NewAccount(project string, agents ...sandbox.Agent) Account {
	m.T.Helper()
	if noRealAgents != nil {
		Unavailable(m.T, noRealAgents)
	}
	account := m.demoAccount()
	var err error
	account.Env, err = sandbox.Env(account.Home, m.ModelURL, filepath.Base(account.Home), agents...)
	Must(m.T, err)
	Must(m.T, sandbox.Seed(account.Home, project, m.ModelURL, agents...))
	return account
}

func (m *Machine) demoAccount() Account {
	m.T.Helper()
	home, err := os.MkdirTemp(m.Scratch, "home")
	Must(m.T, err)
	return Account{home, []string{demo.EnvDir + "=" + home}, m.Models.Model(filepath.Base(home))}
}

// Variable returns the value that the agent would be started with.
func (a *Agent) Variable(name string) string {
	for _, entry := range slices.Backward(a.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Wrap puts a script in front of the agent's program, as a person does to pick an account. It does not exec.
func (a *Agent) Wrap(before string) *Agent {
	a.T.Helper()
	bin, path := filepath.Join(a.Home, "bin"), a.Variable("PATH")
	WriteScript(a.T, filepath.Join(bin, a.Profile), before+"\nPATH='"+path+"'\n"+a.Profile+` "$@"`+"\nexit $?")
	a.Env = append(slices.Clip(a.Env), "PATH="+bin+":"+path)
	return a
}

// Edit replaces text in a file below the agent's home.
func (a *Agent) Edit(file, old, with string) {
	a.T.Helper()
	path := filepath.Join(a.Home, file)
	text := ReadFile(a.T, path)
	Contains(a.T, file, text, old)
	WriteFile(a.T, path, strings.Replace(text, old, with, 1))
}

// SetUp wires in an agent that cannot be wired at its launch.
func (a *Agent) SetUp() *Agent {
	a.T.Helper()
	if a.NeedsSetup {
		Ask[any](a.Window.With(a.Env...), "setup", a.Profile)
	}
	return a
}
