// Package e2e tests the built wilco binary from outside, on real agent CLIs
// wherever a situation can be provoked in them, and on the demo agent otherwise.
//
// What Wilco says is never its own proof. The judge is the stub model's log,
// or the demo agent's transcript, and whether a guarded command ran.
package e2e
