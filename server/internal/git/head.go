package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// inTables is all that HEAD says in a repository that keeps its references in tables.
const inTables = "ref: refs/heads/.invalid"

// Head returns the branch that is checked out in a folder, or the start of a commit's id. It is
// empty outside a repository.
//
// It reads git's files, since it is asked after every change to them.
func Head(folder string) string {
	const shortID = 7
	head, _ := readHead(folder)
	if head == inTables {
		return askBranch(folder)
	}
	if branch, attached := strings.CutPrefix(head, "ref: refs/heads/"); attached {
		return branch
	}
	return head[:min(len(head), shortID)]
}

// HeadDir returns the folder in which git records a change of [Head], if there is one.
func HeadDir(folder string) string {
	head, gitDir := readHead(folder)
	if head == inTables {
		return filepath.Join(gitDir, "reftable")
	}
	return gitDir
}

func readHead(folder string) (head, gitDir string) {
	if gitDir = dirOf(folder); gitDir == "" {
		return "", ""
	}
	return firstLine(filepath.Join(gitDir, "HEAD")), gitDir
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
