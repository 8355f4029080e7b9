package engine

import (
	"cmp"
	"slices"
)

// folder is where a pane's agent works now.
func (p *Pane) folder() string { return cmp.Or(p.Place.Folder, p.Cwd) }

// branchOf has the branches read if that of a pane's folder is not known yet.
func (e *Engine) branchOf(p *pane) string {
	branch, known := e.branches[p.folder()]
	if !known && !p.Closed {
		e.branches[p.folder()] = ""
		e.then(CheckedOut{})
	}
	return branch
}

// CheckedOut says that a pane's folder may have another branch now.
type CheckedOut struct{}

func (CheckedOut) apply(e *Engine) {
	var folders []string
	for _, p := range e.listed() {
		folders = append(folders, p.folder())
	}
	slices.Sort(folders)
	found, err := ask[map[string]string](e, Branches{Folders: slices.Compact(folders)})
	if err != nil {
		return
	}
	e.branches = found
	for _, p := range e.listed() {
		if found[p.folder()] != p.shown.Branch {
			e.touch(&p.queue)
		}
	}
}
