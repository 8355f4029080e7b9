package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// readResults returns the tallies in a file of JSON lines, by the run that each is of.
func readResults(path string) (map[string]tally, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tallies := map[string]tally{}
	for line := range bytes.Lines(text) {
		var t tally
		if err := json.Unmarshal(line, &t); err != nil {
			return nil, fmt.Errorf("%s: %w in %q", path, err, line)
		}
		tallies[t.Run] = t
	}
	return tallies, nil
}

// appendResults makes the file if there is none, and adds a line for each tally.
func appendResults(path string, tallies ...tally) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|os.O_SYNC, 0o644)
	if err != nil {
		return err
	}
	for _, t := range tallies {
		err = errors.Join(err, json.NewEncoder(file).Encode(t))
	}
	return errors.Join(err, file.Close())
}
