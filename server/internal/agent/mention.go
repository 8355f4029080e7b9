package agent

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// mention is a way of naming a file in a prompt that has the agent attach it.
type mention struct {
	// Pattern has the name as its first group.
	Pattern pattern `toml:"pattern"`
	// Trim matches what the agent leaves out of a name, one after another, until a file has that name.
	Trim []pattern `toml:"trim"`
	// Folders are the flags that name further folders to look in.
	Folders []string `toml:"folders"`
	// Files are globs for the file that the name ${VALUE} stands for, where a name is not a path.
	Files []template `toml:"files"`
	// Catalog has the things that a name stands for, where each file says what it is called.
	Catalog catalog `toml:"catalog"`
	// Partial says that any file whose path contains the name will do, unless git ignores it.
	Partial bool `toml:"partial"`
}

func (m mention) check() error {
	if !m.Pattern.given() || m.Pattern.re.NumSubexp() == 0 {
		return errors.New("needs a pattern with a group for the name")
	}
	return m.Catalog.check()
}

// Attaches returns the words of a prompt for which the agent would attach a file, or "".
func (p *Profile) Attaches(subject Subject, prompt string) string {
	in := subject.scope()
	for _, m := range p.spec.Mentions {
		folders := []string{in.dir}
		for _, list := range p.spec.Arguments.split(subject.Argv).values(m.Folders) {
			for folder := range strings.SplitSeq(list, ",") {
				folders = append(folders, in.absolute(folder))
			}
		}
		if words := m.find(prompt, folders, in); words != "" {
			return words
		}
	}
	return ""
}

func (m mention) find(prompt string, folders []string, in scope) string {
	// parts has the mention that each name came from.
	parts := map[string]string{}
	listed := sync.OnceValue(func() map[string]bool { return m.Catalog.names(in) })
	for _, at := range m.Pattern.re.FindAllStringSubmatchIndex(prompt, -1) {
		if at[2] < 0 {
			continue
		}
		words := strings.TrimSpace(prompt[at[0]:at[1]])
		for _, name := range m.names(prompt[at[2]:at[3]]) {
			if listed()[name] || m.namesAFile(name, folders, in) {
				return words
			}
			if m.Partial && name != "" {
				parts[strings.ToLower(name)] = words
			}
		}
	}
	for _, folder := range folders {
		if words := findPartial(parts, folder); words != "" {
			return words
		}
	}
	return ""
}

func (m mention) names(name string) []string {
	names := []string{name}
	for _, trim := range m.Trim {
		name = trim.re.ReplaceAllString(name, "")
		names = append(names, name)
	}
	return slices.Compact(names)
}

func (m mention) namesAFile(name string, folders []string, in scope) bool {
	if len(m.Files) > 0 || len(m.Catalog.Roots) > 0 {
		return settings{{Files: m.Files}}.find(in.with(name)) != ""
	}
	if rest, ok := strings.CutPrefix(name, "~"); ok && exists(filepath.Join(in.value("HOME"), rest)) {
		return true
	}
	if filepath.IsAbs(name) {
		return exists(name)
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return exists(filepath.Join(folder, name)) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// searchTime bounds the search of one folder. Past it, any name may be a file's.
const searchTime = 2 * time.Second

// findPartial returns the value of a part that is in the path of some file below folder, or "".
func findPartial(parts map[string]string, folder string) (words string) {
	if len(parts) == 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	ignored := ignoredByGit(ctx, folder)
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && (entry.Name() == ".git" || ignored[path+"/"]):
			return fs.SkipDir
		case err == nil && !entry.IsDir() && !ignored[path]:
			lower, late := strings.ToLower(path), ctx.Err() != nil
			for part, mention := range parts {
				if late || strings.Contains(lower, part) {
					words = mention
					return fs.SkipAll
				}
			}
		}
		return nil
	})
	return words
}

// ignoredByGit is empty outside a repository. A folder's path ends in a slash.
func ignoredByGit(ctx context.Context, folder string) map[string]bool {
	list, _ := exec.CommandContext(ctx, "git", "-C", folder, "-c", "core.fsmonitor=false",
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").Output()
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(list), "\x00") {
		ignored[path] = true
	}
	return ignored
}
