package main

import (
	"bytes"
	"os"
	"testing"
)

func TestGeneratedFilesMatchTheSource(t *testing.T) {
	t.Chdir("../..")
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, fresh := range files {
		if committed, err := os.ReadFile(path); err != nil || !bytes.Equal(committed, fresh) {
			t.Errorf("%s is out of date: run `npm run generate`", path)
		}
	}
}
