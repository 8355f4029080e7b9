package sampling

import _ "unsafe" // for linkname

//go:linkname statFile github.com/nats-io/nats-server/v2/server/pse.procStatFile
var statFile string

// stopTimer takes away the file that the timer reads, since it is set again only after a good reading.
// Only the length is written, so a timer that fires meanwhile sees one whole string or the other.
//
//go:norace
func stopTimer() { statFile = statFile[:0] }
