package lab

import "time"

// Habits are what a person who uses an agent knows about it.
type Habits struct {
	// Asking are the arguments with which it can put a question, and Resume those that bring back its last conversation.
	Asking, Resume []string
	// Unasked has it run any tool without a prompt. Claude Code and Codex have no prompt for a harmless one.
	Unasked []string
	// Unconfined lifts a sandbox that keeps its commands from the server's socket.
	Unconfined []string
	// OneShot is the command that answers one prompt and exits.
	OneShot string
	// Ready and Permission are on its screen at its first prompt and when it asks to run a command.
	Ready, Permission string
	// Impatient is on its screen when it asks whether to go on with something slow. Enter says yes.
	Impatient string
	// The keys that end a turn, allow a command once, and answer a question.
	Interrupt, Allow, Answer []string
	// EditorKey opens the draft in an editor, and QueueKey submits it for after the running turn.
	EditorKey, QueueKey string
	// NewConversation is the slash command for one.
	NewConversation string
	// AccountVariable moves its files, of which it names the folder AccountFolder below a home.
	AccountVariable, AccountFolder string
	// NeedsSetup marks an agent that has Wilco's hooks and tools only after `wilco setup`.
	NeedsSetup bool
	// Native marks one that Wilco does not type into by default.
	Native bool
	// PasteWait is how long after a paste it takes Enter for a line break.
	PasteWait time.Duration
	// RedrawsLate marks an agent that, some time after a resize, clears its screen and draws a frame across it.
	RedrawsLate bool
}

// HabitsOf has the habits of each real agent.
var HabitsOf = map[string]Habits{
	"claude": {
		Resume: []string{"--continue"}, OneShot: "claude -p",
		Ready: "❯", Permission: "Do you want to proceed",
		Interrupt: []string{Esc}, Allow: []string{"1"}, Answer: []string{"2"}, EditorKey: CtrlG, QueueKey: Enter,
		NewConversation: "/clear", AccountVariable: "CLAUDE_CONFIG_DIR", AccountFolder: ".claude", Native: true,
	},
	"codex": {
		// Without this feature Codex asks questions only in its plan mode.
		Asking:     []string{"--no-daemon", "--enable", "default_mode_request_user_input"},
		Unconfined: []string{"--sandbox", "danger-full-access"},
		Resume:     []string{"resume", "--last"}, OneShot: "codex exec --skip-git-repo-check",
		Ready: "stub-model", Permission: "Yes, proceed",
		Interrupt: []string{Esc}, Allow: []string{"1"}, Answer: []string{"2"}, EditorKey: CtrlG, QueueKey: Tab,
		NewConversation: "/clear", AccountVariable: "CODEX_HOME", AccountFolder: ".codex",
	},
	"gemini": {
		Resume: []string{"--resume", "latest"}, Unasked: []string{"--yolo"}, OneShot: "gemini -p",
		Ready: "Type your message", Permission: "Allow once",
		Interrupt: []string{Esc}, Allow: []string{"1"}, Answer: []string{Enter}, EditorKey: CtrlG,
		NewConversation: "/clear", AccountVariable: "GEMINI_CLI_HOME", NeedsSetup: true, RedrawsLate: true,
		PasteWait: 100 * time.Millisecond,
	},
	"opencode": {
		Resume: []string{"--continue"}, Unasked: []string{"--auto"}, OneShot: "opencode run",
		Ready: "Ask anything", Permission: "Permission required",
		Interrupt: []string{Esc, Esc}, Allow: []string{Enter}, Answer: []string{Enter}, EditorKey: CtrlX + "e",
		NewConversation: "/new", AccountVariable: "XDG_DATA_HOME", Native: true,
	},
	"qwen": {
		Resume: []string{"--continue"}, Unasked: []string{"--yolo"}, OneShot: "qwen -p",
		Ready: "Type your message", Permission: "Yes, allow once",
		Interrupt: []string{Esc}, Allow: []string{"1"}, Answer: []string{Enter}, EditorKey: CtrlX,
		NewConversation: "/clear", AccountVariable: "QWEN_HOME", AccountFolder: ".qwen", RedrawsLate: true,
	},
	"copilot": {
		Resume: []string{"--continue"}, Unasked: []string{"--allow-all-tools"}, OneShot: "copilot -p",
		Ready: "/ commands", Permission: "Do you want to run",
		Interrupt: []string{Esc, Esc}, Allow: []string{"1"}, Answer: []string{Enter}, EditorKey: CtrlG,
		NewConversation: "/clear", AccountVariable: "COPILOT_HOME", AccountFolder: ".copilot",
	},
	"pi": {
		Resume: []string{"--continue"}, Unasked: []string{"--unasked=true"}, OneShot: "pi -p",
		Ready: "stub-model", Permission: "Run this command?",
		Interrupt: []string{Esc}, Allow: []string{Enter}, Answer: []string{Enter}, EditorKey: CtrlG, QueueKey: Enter,
		NewConversation: "/new", AccountVariable: "PI_CODING_AGENT_DIR", AccountFolder: ".pi/agent", Native: true,
	},
	"kilo": {
		Resume: []string{"--continue"}, Unasked: []string{"--auto"}, OneShot: "kilo run",
		Ready: "Ask anything", Permission: "Permission required", Impatient: "1. Continue with snapshots",
		Interrupt: []string{Esc, Esc}, Allow: []string{Enter}, Answer: []string{Enter}, EditorKey: CtrlX + "e",
		NewConversation: "/new", AccountVariable: "XDG_DATA_HOME", Native: true,
	},
}
