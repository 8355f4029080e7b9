package attach

import (
	"time"

	"wilco/pty/keys"
)

// detachFinder finds the detach key in any encoding, but not inside a paste.
type detachFinder struct {
	scanner  keys.Scanner
	lastRead time.Time
}

// cut returns as much of one read as comes before the key.
func (d *detachFinder) cut(input []byte, now time.Time) (before []byte, found bool) {
	if now.Sub(d.lastRead) > d.scanner.Patience() {
		d.scanner.Expire()
	}
	d.lastRead = now
	d.scanner.Feed(input)
	for token, ok := d.scanner.Next(); ok; token, ok = d.scanner.Next() {
		if token.Kind == keys.Detach {
			return input[:max(len(input)-d.scanner.Buffered()-len(token.Bytes), 0)], true
		}
	}
	return input, false
}
