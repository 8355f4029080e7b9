// Package git finds a folder's branch, and makes and removes worktrees.
//
// It must not know what a pane is.
package git
