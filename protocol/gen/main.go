// Command gen writes the protocol's JSON Schema and its page of the manual.
// generate.mjs writes the extension's TypeScript from that schema. It runs in
// the root of the repository.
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
	files, err := generate()
	if err != nil {
		return err
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the content of each file, by its path.
func generate() (map[string][]byte, error) {
	schema, err := describe("protocol")
	if err != nil {
		return nil, err
	}
	encoded, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		return nil, err
	}
	page, err := manualPage(schema)
	return map[string][]byte{"docs/protocol.schema.json": append(encoded, '\n'), "docs/protocol.md": page}, err
}
