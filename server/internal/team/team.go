// Package team reads wilco.toml, remembers which version of it the person trusts,
// and plans what it takes to have its members running.
//
// It starts nothing, and must not know how a plan is shown.
package team

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

const (
	fileName = "wilco.toml"
	maxBytes = 1 << 20
)

// File is a team's file as it was read once, so that what runs is what was shown.
type File struct {
	Path string
	// Digest stands for its bytes.
	Digest  string
	Members []Member
}

// Member is an agent as the file declares it.
type Member struct {
	Name     string   `json:"name"`
	Line     int      `json:"line"`
	Agent    string   `json:"agent"`
	Args     []string `json:"args"`
	Worktree string   `json:"worktree,omitempty"`
	Prompt   string   `json:"prompt,omitempty"`

	// lines has the line of each of its keys.
	lines map[string]int
}

// Mistakes are the reasons for which nothing starts.
type Mistakes []protocol.Problem

func (m Mistakes) Error() string {
	if len(m) == 1 {
		return fileName + " has a mistake, so nothing was started."
	}
	return fmt.Sprintf("%s has %d mistakes, so nothing was started.", fileName, len(m))
}

// Find returns the nearest file from here upward to the workspace. From elsewhere, that is the workspace's own.
func Find(here, workspace string) (string, error) {
	if _, inside := paths.Within(workspace, here); !inside {
		here = workspace
	}
	for ; ; here = filepath.Dir(here) {
		path := filepath.Join(here, fileName)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, nil
		}
		if here == workspace {
			return "", fmt.Errorf("There is no %s in %s. `wilco up --help` shows one.", fileName, workspace)
		}
	}
}

// Read reads a file. Its error is [Mistakes].
func Read(path string) (File, error) {
	data, err := readSmall(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("it cannot be read: %w", pathErr.Err)
	}
	if err != nil {
		return File{}, Mistakes{{File: path, Message: err.Error()}}
	}
	sum := sha256.Sum256(data)
	members, err := parse(path, data)
	return File{Path: path, Digest: hex.EncodeToString(sum[:]), Members: members}, err
}

// readSmall is for a name that a repository can link to anything, such as a device.
func readSmall(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errors.New("it is over the limit of 1 MiB")
	}
	return data, err
}

// Trusted reports that these are the bytes that the person last approved at this path.
func (f File) Trusted(home paths.Home) bool {
	approved, _ := os.ReadFile(home.Trust(f.Path))
	return string(approved) == f.Digest
}

// Trust records the person's approval.
func (f File) Trust(home paths.Home) error {
	record := home.Trust(f.Path)
	if err := paths.MakePrivate(filepath.Dir(record)); err != nil {
		return err
	}
	return os.WriteFile(record, []byte(f.Digest), 0o600)
}
