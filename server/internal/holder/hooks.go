package holder

import "slices"

// maxHookBytes caps the log of hooks. The newest stays whatever its size.
const maxHookBytes = 1 << 20

// hookLog has the latest hooks, for a server that was not there when they ran.
type hookLog struct {
	hooks []Hook
	// first is the offset of the oldest, counted from the start of the run.
	first, bytes int
}

func (l *hookLog) add(hook Hook) {
	l.hooks, l.bytes = append(l.hooks, hook), l.bytes+hook.size()
	for l.bytes > maxHookBytes && len(l.hooks) > 1 {
		l.bytes -= l.hooks[0].size()
		l.hooks[0] = Hook{}
		l.hooks, l.first = l.hooks[1:], l.first+1
	}
}

// since returns the hooks from an offset on, and the offset of the next.
func (l *hookLog) since(offset int) (_ []Hook, next int) {
	return slices.Clone(l.hooks[max(0, offset-l.first):]), l.first + len(l.hooks)
}

func (h Hook) size() int {
	const perItem = 64
	size := perItem + len(h.Payload)
	for _, process := range h.Ancestors {
		size += perItem
		for _, word := range process.Argv {
			size += perItem + len(word)
		}
	}
	return size
}
