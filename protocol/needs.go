package protocol

// A Needer is parameters with a field that an older server would ignore, and so do the wrong thing.
type Needer interface {
	// Needs returns a capability that came with such a field, if one is in use.
	Needs() (method string, needed bool)
}

// Needs implements [Needer].
func (p SpawnParams) Needs() (string, bool) {
	return WorktreeAdd.Name, p.Worktree != "" || p.Member != ""
}

// Needs implements [Needer].
func (p TaskCreateParams) Needs() (string, bool) { return TaskWait.Name, len(p.After) > 0 }

// Needs implements [Needer].
func (p TaskUpdateParams) Needs() (string, bool) { return TaskWait.Name, p.After != nil }
