// Package e2e tests the built wilco binary from outside, on real agent CLIs
// wherever a situation can be provoked in them, and on the demo agent otherwise.
package e2e
