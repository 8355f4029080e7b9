package main

// Keys, as a terminal sends them.
const (
	enter = "\r"
	esc   = "\x1b"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// habits are what a person who uses an agent knows about it.
type habits struct {
	// args start it, and resume brings back the last conversation where no courier remembers it.
	args, resume []string
	// ready, permission and question are on its screen at its first prompt and in its dialogs.
	ready, permission, question string
	// The keys that end a turn, allow a command once, and answer a question.
	interrupt, allow, answer []string
}

var habitsOf = map[string]habits{
	"claude": {
		resume: []string{"--continue"},
		ready:  "❯", permission: "Do you want to proceed", question: "Which colour?",
		interrupt: []string{esc}, allow: []string{"1"}, answer: []string{"2"},
	},
	"codex": {
		// Without this feature Codex asks questions only in its plan mode.
		args: []string{"--no-daemon", "--enable", "default_mode_request_user_input"}, resume: []string{"resume", "--last"},
		ready: "stub-model", permission: "Yes, proceed", question: "Which colour?",
		interrupt: []string{esc}, allow: []string{"1"}, answer: []string{"2"},
	},
	"gemini": {
		resume: []string{"--resume", "latest"},
		ready:  "Type your message", permission: "Allow once", question: "Which colour?",
		interrupt: []string{esc}, allow: []string{"1"}, answer: []string{enter},
	},
	"opencode": {
		resume: []string{"--continue"},
		ready:  "Ask anything", permission: "Permission required", question: "Which colour?",
		interrupt: []string{esc, esc}, allow: []string{enter}, answer: []string{enter},
	},
	"qwen": {
		resume: []string{"--continue"},
		ready:  "Type your message", permission: "Yes, allow once", question: "Which colour?",
		interrupt: []string{esc}, allow: []string{"1"}, answer: []string{enter},
	},
	"copilot": {
		resume: []string{"--continue"},
		ready:  "/ commands", permission: "Do you want to run", question: "Which colour?",
		interrupt: []string{esc, esc}, allow: []string{"1"}, answer: []string{enter},
	},
}
