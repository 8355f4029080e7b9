// Package relay is the NATS server at which a person's machines meet: its folder, its
// configuration, the embedded server, and a machine's join file and connection.
//
// It must not know what a message is.
package relay

import (
	"strings"

	"wilco/server/internal/paths"
)

// Every subject ends with the machine that publishes on it, and the relay lets no other do so.
// That is all that says who sent something. Reply subjects are never used, since NATS does not check them.
const (
	toOne = "wilco.to."  // MACHINE.WINDOW.SENDER
	toAll = "wilco.all." // TOPIC.SENDER
)

// Topic is something that a machine tells all the others.
type Topic string

// The topics. Every server listens to Here, and only one that is watching to Changes.
const (
	Here    Topic = "here"
	Changes Topic = "changes"
)

// Anyone stands for every sender, in a subscription.
const Anyone = "*"

// Subject is the one on which a machine speaks of a topic.
func (t Topic) Subject(from string) string { return toAll + string(t) + "." + from }

// Subject is the one on which a machine speaks to a window of another.
func Subject(machine, workspace, from string) string {
	return toOne + machine + "." + paths.Digest(workspace) + "." + from
}

// Sender returns the machine that has published on a subject.
func Sender(subject string) string { return subject[strings.LastIndex(subject, ".")+1:] }

// rights returns all that a machine may publish on and subscribe to.
func rights(machine string) (publish, subscribe []string) {
	return []string{toOne + "*.*." + machine, toAll + "*." + machine}, []string{toOne + machine + ".>", toAll + ">"}
}
