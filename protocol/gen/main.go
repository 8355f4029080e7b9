// Command gen prints the protocol as a JSON Schema, from which generate.mjs
// writes the extension's TypeScript. It runs in the root of the repository.
//
// It must not know any TypeScript, nor repeat what the Go source already says.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func run() error {
	schema, err := describe("protocol")
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(schema)
}
