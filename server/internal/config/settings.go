// Package config is the meaning of config.toml: every duration and limit, with its default.
//
// It is pure. It must not know where the file is or when it changes.
package config

import "time"

// Settings is the whole of config.toml.
type Settings struct {
	Holds     Holds     `toml:"holds"`
	Injection Injection `toml:"injection"`
	Guards    Guards    `toml:"guards"`
	Limits    Limits    `toml:"limits"`
	Link      Link      `toml:"link"`
	Server    Server    `toml:"server"`
	History   History   `toml:"history"`
	Notify    Notify    `toml:"notify"`
}

// Duration is a time.Duration that is written as text, such as "4s".
type Duration struct{ time.Duration }

// Holds says how long each timed hold lasts.
type Holds struct {
	Typing         Duration       `toml:"typing"`
	AbandonedDraft Duration       `toml:"abandoned_draft"`
	Settling       Duration       `toml:"settling"`
	Gone           Duration       `toml:"gone"`
	OnQuestion     QuestionPolicy `toml:"on_question"`
}

// QuestionPolicy says whose message may become the answer to a question dialog.
type QuestionPolicy string

// The policies.
const (
	// AnswerAsker admits a person, or the pane that started the turn.
	AnswerAsker QuestionPolicy = "asker"
	AnswerAny   QuestionPolicy = "any"
	AnswerNone  QuestionPolicy = "none"
)

// Injection has the deadline of each step of typing a message.
type Injection struct {
	EchoTimeout     Duration `toml:"echo_timeout"`
	EnterTimeout    Duration `toml:"enter_timeout"`
	EnterRetries    int      `toml:"enter_retries"`
	KeyHold         Duration `toml:"key_hold"`
	EvidenceTimeout Duration `toml:"evidence_timeout"`
}

// Guards bounds what agents can do to each other.
type Guards struct {
	StillHeld    Duration `toml:"still_held"`
	StillBlocked Duration `toml:"still_blocked"`
	StillIdle    Duration `toml:"still_idle"`
	RateMessages int      `toml:"rate_messages"`
	RateTasks    int      `toml:"rate_tasks"`
	RateMachine  int      `toml:"rate_machine"`
	RateWindow   Duration `toml:"rate_window"`
	LoopHops     int      `toml:"loop_hops"`
	LoopGap      Duration `toml:"loop_gap"`
	DeepQueue    int      `toml:"deep_queue"`
}

// Limits bounds sizes and counts.
type Limits struct {
	BodyBytes        int `toml:"body_bytes"`
	PendingPerTarget int `toml:"pending_per_target"`
	OpenTasks        int `toml:"open_tasks"`
	FrameBytes       int `toml:"frame_bytes"`
	Panes            int `toml:"panes"`
	Cols             int `toml:"cols"`
	Rows             int `toml:"rows"`
	Scrollback       int `toml:"scrollback"`
}

// Link has the terms of the exchange with other windows and machines.
type Link struct {
	Heartbeat Duration `toml:"heartbeat"`
	NoReport  Duration `toml:"no_report"`
	// Away is NoReport for a window of another machine.
	Away Duration `toml:"away"`
	// LocalOnly has the folders whose workspaces stay off the relay.
	LocalOnly Folders `toml:"local_only"`
}

// Folders are full paths, or begin with "~/".
type Folders []string

// Server times the server's own life.
type Server struct {
	IdleExit Duration `toml:"idle_exit"`
}

// History says what is kept of finished work.
type History struct {
	// Keep is zero for no limit.
	Keep Duration `toml:"keep"`
}

// Notify says how the person is called.
type Notify struct {
	Desktop bool `toml:"desktop"`
	// Text lets a call have words of a message, a prompt or an error.
	Text bool `toml:"text"`
	// LongTurn is zero if the end of a turn is no reason to call.
	LongTurn Duration `toml:"long_turn"`
	// Command is a program and its arguments.
	Command []string `toml:"command"`
}

// Default returns the settings that apply with no file.
func Default() Settings {
	return Settings{
		Holds: Holds{
			Typing:         Duration{4 * time.Second},
			AbandonedDraft: Duration{time.Minute},
			Settling:       Duration{2 * time.Second},
			Gone:           Duration{10 * time.Minute},
			OnQuestion:     AnswerAsker,
		},
		Injection: Injection{
			EchoTimeout:     Duration{10 * time.Second},
			EnterTimeout:    Duration{2 * time.Second},
			EnterRetries:    1,
			KeyHold:         Duration{2 * time.Second},
			EvidenceTimeout: Duration{3 * time.Second},
		},
		Guards: Guards{
			StillHeld:    Duration{2 * time.Minute},
			StillBlocked: Duration{3 * time.Minute},
			StillIdle:    Duration{5 * time.Second},
			RateMessages: 5,
			RateTasks:    30,
			RateMachine:  30,
			RateWindow:   Duration{time.Minute},
			LoopHops:     30,
			LoopGap:      Duration{30 * time.Second},
			DeepQueue:    10,
		},
		Limits: Limits{
			BodyBytes:        128 << 10,
			PendingPerTarget: 100,
			OpenTasks:        100,
			FrameBytes:       8 << 20,
			Panes:            256,
			Cols:             1000,
			Rows:             500,
			Scrollback:       2000,
		},
		Link:   Link{Heartbeat: Duration{30 * time.Second}, NoReport: Duration{30 * time.Minute}, Away: Duration{7 * 24 * time.Hour}},
		Server: Server{IdleExit: Duration{5 * time.Minute}},
		Notify: Notify{Desktop: true, LongTurn: Duration{time.Minute}},
	}
}
