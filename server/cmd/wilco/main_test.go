package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wilco/server/lab"
)

// TestMain puts this binary on PATH as wilco, so each verb, the server and
// the demo agent run as processes of their own.
func TestMain(m *testing.M) {
	lab.MainAsWilco(m, map[string]func(){"wilco": main})
}

func newPerson(t *testing.T) lab.Caller {
	person := lab.NewMachine(t).Person("project").With(lab.SystemPath())
	t.Cleanup(func() { person.Output("server", "stop") })
	return person
}

// asPane starts a shell pane, and returns a caller with the variables that Wilco set there.
func asPane(c lab.Caller, name string) lab.Caller {
	c.T.Helper()
	file := filepath.Join(c.Dir, name+".env")
	c.Output(reportingShell(name, file)...)
	variables, ok := awaitVariables(file)
	if !ok {
		c.T.Fatalf("the pane never wrote its variables")
	}
	return c.With(variables...)
}

// reportingShell is the command line that starts a pane which writes Wilco's variables to file.
func reportingShell(name, file string) []string {
	return []string{"spawn", "shell", "--name", name, "--", "-c", `env | grep ^WILCO_ > "$0.part"; mv "$0.part" "$0"; exec cat`, file}
}

func awaitVariables(file string) (variables []string, ok bool) {
	ok = lab.Within(func() bool {
		text, err := os.ReadFile(file)
		variables = strings.Split(strings.TrimSpace(string(text)), "\n")
		return err == nil
	})
	return variables, ok
}
