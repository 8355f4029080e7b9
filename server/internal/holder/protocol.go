// Package holder keeps one run of an agent alive while servers come and go. A holder is a process of its own:
// the agent's parent and its terminal. [Main] is that process, and [Conn] is a server's end of it.
//
// A holder outlives upgrades, so the types of this file only ever gain fields, each of which
// an older holder may ignore. It must not know any profile, message or rule.
package holder

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/attach"
)

// Verb follows the program's name on a holder's command line. Then come its server's socket and its run.
const Verb = "hold"

// The limits on a frame to a holder, and on one from it, which may have all of a scrollback.
const maxRequest, maxReport = 32 << 20, 1 << 30

// RunOf returns the run that a token was made for. So nobody has to keep the token but the agent.
func RunOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:12])
}

// A hello opens a connection, and has at most one field. With none, it only asks for an answer.
type hello struct {
	// These are for the workspace's server alone. After Lead it sends requests and gets reports.
	Lead bool          `json:"lead,omitempty"`
	Show *attach.Terms `json:"show,omitempty"`
	Read *reading      `json:"read,omitempty"`
	// These are for whoever has the run's token.
	Hook *protocol.HookParams `json:"hook,omitempty"`
	// Listen is a hook that stays, as a [Listener].
	Listen *protocol.HookParams `json:"listen,omitempty"`
	Revive string               `json:"revive,omitempty"`
	// Fetch asks for the last [Write.Enclosure].
	Fetch string `json:"fetch,omitempty"`
}

type reading struct {
	Scrollback bool `json:"scrollback,omitempty"`
}

// An answer follows a [Spec], and each hello but a hook's.
type answer struct {
	Error string `json:"error,omitempty"`
	// NotFound reports that the error is the lack of such a program.
	NotFound  bool       `json:"notFound,omitempty"`
	Text      string     `json:"text,omitempty"`
	Enclosure *Enclosure `json:"enclosure,omitempty"`
}

// Spec is what a new holder is to run.
type Spec struct {
	Argv       []string `json:"argv"`
	Env        []string `json:"env"`
	Dir        string   `json:"dir"`
	Cols       int      `json:"cols"`
	Rows       int      `json:"rows"`
	Scrollback int      `json:"scrollback"`
	Light      bool     `json:"light"`
	// Adopt makes what the program detaches from itself part of what ends with it.
	Adopt bool `json:"adopt"`
	// Folder is where the holder leaves the program's end, for a server that is not there to hear of it.
	Folder string `json:"folder"`
	// Revive is the command that starts the workspace's server.
	Revive []string        `json:"revive"`
	Note   json.RawMessage `json:"note"`
}

// A request comes from the leading server. One with a number is answered by a report.
type request struct {
	Number uint64 `json:"number,omitempty"`
	// DeferKeys makes the person's keys wait, for so long at most, until PassKeys.
	DeferKeys *time.Duration  `json:"deferKeys,omitempty"`
	PassKeys  bool            `json:"passKeys,omitempty"`
	Write     *Write          `json:"write,omitempty"`
	Erase     *Erase          `json:"erase,omitempty"`
	Note      json.RawMessage `json:"note,omitempty"`
	End       *End            `json:"end,omitempty"`
	// Dismiss hangs up on a listener.
	Dismiss uint64 `json:"dismiss,omitempty"`
}

// Write is one paste, key presses, or a line for a listener. It applies only if the terminal is still at Generation.
type Write struct {
	// ID, if there is one, is remembered for the next server.
	ID         string   `json:"id,omitempty"`
	Generation uint64   `json:"generation"`
	Paste      string   `json:"paste,omitempty"`
	Press      []string `json:"press,omitempty"`
	// To is the number of the listener that gets Line.
	To   uint64 `json:"to,omitempty"`
	Line string `json:"line,omitempty"`
	// Enclosure goes with a paste, and is kept for the program to fetch until another replaces it.
	Enclosure *Enclosure `json:"enclosure,omitempty"`
	// DropKeys throws away the person's keys that are deferred, from now until they would pass.
	DropKeys bool `json:"dropKeys,omitempty"`
}

// Enclosure is a text that a paste only points to.
type Enclosure struct {
	// Mark is the part of the paste that stands for it.
	Mark  string   `json:"mark"`
	Parts []string `json:"parts"`
}

// Erase blanks part of a row of the holder's own screen, on the same condition.
type Erase struct {
	Generation uint64 `json:"generation"`
	Row        int    `json:"row"`
	From       int    `json:"from"`
	To         int    `json:"to"`
}

// End ends the program with all that it has started, and then the holder.
type End struct {
	// Viewers is what they are told in place of the program's exit, if anything.
	Viewers attach.Ending `json:"viewers,omitzero"`
	// Spare has the processes that others rely on. They are left, with all below them.
	Spare []int `json:"spare,omitempty"`
}

// Report is what has changed since the last one.
type Report struct {
	// Run is in the first of a connection.
	Run *Run `json:"run,omitempty"`
	// Answered is the number of the last request that was carried out.
	Answered uint64   `json:"answered,omitempty"`
	Refusal  *Refusal `json:"refusal,omitempty"`
	// Screen is absent while it is as it was, or half drawn.
	Screen    *Screen `json:"screen,omitempty"`
	HalfDrawn bool    `json:"halfDrawn,omitempty"`
	Hooks     []Hook  `json:"hooks,omitempty"`
	// Listeners are all that there are, oldest first. They are absent while they are as they were.
	Listeners *[]Listener `json:"listeners,omitempty"`
	// Exit is in the last, whose Screen has the scrollback too.
	Exit *int `json:"exit,omitempty"`
}

// Run is what a server needs to take a run up.
type Run struct {
	PID     int       `json:"pid"`
	Started int64     `json:"started"`
	Began   time.Time `json:"began"`
	// Written has the last writes that had an ID, oldest first.
	Written []Written `json:"written,omitempty"`

	// These never go to the disk. Note is whatever a server last left there.
	Argv []string        `json:"argv,omitempty"`
	Env  []string        `json:"env,omitempty"`
	Dir  string          `json:"dir,omitempty"`
	Note json.RawMessage `json:"note,omitempty"`
}

// Written is a write that reached the program.
type Written struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Keys is the count of the person's keys before it.
	Keys uint64 `json:"keys"`
}

// Refusal says why nothing of a write was written.
type Refusal struct {
	// Stale reports that its generation had passed.
	Stale  bool   `json:"stale,omitempty"`
	Reason string `json:"reason"`
}

// Screen is the terminal at one instant. It has spans and no times, since a clock may be set meanwhile.
type Screen struct {
	Generation uint64 `json:"generation"`
	Cols       int    `json:"cols"`
	Rows       int    `json:"rows"`
	// Snapshot is the bytes that draw it.
	Snapshot []byte `json:"snapshot"`
	// Unsettled is how much longer it may have output that was meant for another size.
	Unsettled time.Duration `json:"unsettled,omitempty"`

	// The rest sums up the person's input.
	Keys     uint64        `json:"keys,omitempty"`
	SinceKey time.Duration `json:"sinceKey,omitempty"`
	Unsent   bool          `json:"unsent,omitempty"`
	Undrawn  bool          `json:"undrawn,omitempty"`
	Entered  bool          `json:"entered,omitempty"`
	Tabbed   bool          `json:"tabbed,omitempty"`
	Watched  bool          `json:"watched,omitempty"`

	// received is when the server got it.
	received time.Time
}

// Hook is what the agent gave to its hook command, with the processes that led to that.
type Hook struct {
	At        time.Time          `json:"at"`
	Payload   json.RawMessage    `json:"payload"`
	Ancestors []protocol.Process `json:"ancestors,omitempty"`
}

// Listener is a hook that has stayed to be written to.
type Listener struct {
	Number uint64 `json:"number"`
	Hook
}
