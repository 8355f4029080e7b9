package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Head returns the branch that is checked out in a folder, or the start of a commit's id, and the
// folder in which git records a change of that. Both are empty outside a repository.
//
// It reads git's files, since it is asked after every change to them.
func Head(folder string) (branch, gitDir string) {
	const shortID = 7
	if gitDir = dirOf(folder); gitDir == "" {
		return "", ""
	}
	head := firstLine(filepath.Join(gitDir, "HEAD"))
	switch branch, attached := strings.CutPrefix(head, "ref: refs/heads/"); {
	case branch == ".invalid": // The repository keeps its references in tables.
		return askBranch(folder), filepath.Join(gitDir, "reftable")
	case attached:
		return branch, gitDir
	}
	return head[:min(len(head), shortID)], gitDir
}

// dirOf returns git's own folder for the checkout that a folder is in.
func dirOf(folder string) string {
	for {
		dotGit := filepath.Join(folder, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return dotGit
		}
		if target, linked := strings.CutPrefix(firstLine(dotGit), "gitdir: "); linked && filepath.IsAbs(target) {
			return target
		} else if linked {
			return filepath.Join(folder, target)
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
}

// firstLine is empty for anything but a small regular file, as an agent could leave a pipe there.
func firstLine(path string) string {
	const longest = 8 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	text, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSuffix(line, "\r")
}

func askBranch(folder string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	branch, _ := exec.CommandContext(ctx, "git", "-C", folder, "branch", "--show-current").Output()
	return strings.TrimSpace(string(branch))
}
