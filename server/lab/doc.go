// Package lab is the one rig of the black-box tests and benchmarks. A [Machine] has
// [Window]s, each with a server; a window has [Agent]s; and the person acts on them
// through a [Caller] and a [Terminal].
//
// What Wilco says is never its own proof. The judge is the stub model's log, or the
// demo agent's transcript, and whether a guarded command ran.
//
// It must not know how the server does its work, and uses none of Wilco's profiles.
package lab
