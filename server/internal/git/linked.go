package git

import (
	"os"
	"path/filepath"

	"wilco/server/internal/lazy"
	"wilco/server/internal/paths"
)

// MainOf returns the main checkout of the linked worktree that a folder is in. A bare
// repository has none, and its own folder stands in. A submodule is not a linked worktree.
//
// It reads git's files, since every command asks.
func MainOf(folder string) (main string, linked bool) {
	own := dirOf(folder)
	common := firstLine(filepath.Join(own, "commondir"))
	if own == "" || common == "" {
		return "", false
	}
	return checkoutOf(from(own, common)), true
}

// submoduleCheckout finds the setting with which git leads from a submodule's repository to its files.
var submoduleCheckout = lazy.Regexp(`(?m)^\tworktree = (.+)$`)

// checkoutOf returns the folder whose .git is, or points to, a repository.
func checkoutOf(common string) string {
	if parent := filepath.Dir(common); isCheckoutOf(parent, common) {
		return parent
	}
	if config := filepath.Join(common, "config"); isRegular(config) {
		text, _ := os.ReadFile(config)
		if found := submoduleCheckout().FindSubmatch(text); found != nil && isCheckoutOf(from(common, string(found[1])), common) {
			return from(common, string(found[1]))
		}
	}
	return common
}

func isCheckoutOf(folder, common string) bool { return paths.Resolve(dirOf(folder)) == common }

// from returns the real path of one that git has given, perhaps relative to a folder.
func from(folder, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(paths.Resolve(folder), path)
	}
	return paths.Resolve(path)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
