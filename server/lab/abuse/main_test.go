// Package abuse tests a whole server under heavy use and with a stranger at its door.
package abuse

import (
	"fmt"
	"os"
	"testing"

	"wilco/server/internal/cli"
	"wilco/server/lab"
)

// TestMain doubles as wilco, with a server that tells its usage, and as another user's program.
func TestMain(m *testing.M) {
	lab.MainAsWilco(m, map[string]func(){
		"wilco": func() {
			go tellUsage()
			os.Exit(cli.Main(os.Args[1:]))
		},
		"knock": func() { fmt.Print(knock(os.Args[1])) },
	})
}

func serve(t *testing.T) *lab.Window {
	m := lab.NewMachine(t)
	m.NoJournal = true
	return m.Window("project")
}
