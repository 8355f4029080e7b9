// Command wilco runs coding agents in terminals and carries messages between them.
package main

import (
	"os"

	"wilco/server/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
