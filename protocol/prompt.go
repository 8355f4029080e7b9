package protocol

// PromptKind is what a prompt asks for.
type PromptKind string

// The kinds.
const (
	PromptPermission PromptKind = "permission"
	PromptQuestion   PromptKind = "question"
	PromptPlan       PromptKind = "plan"
	PromptOther      PromptKind = "other"
)

// The options that every permission and plan has, if it has any.
const (
	Allow = "allow"
	Deny  = "deny"
)

// Prompt is what a blocked agent asks of a person. A question with several parts is one prompt after another.
type Prompt struct {
	// ID is never that of another prompt, or of this one with another text.
	ID    string     `json:"id"`
	Kind  PromptKind `json:"kind"`
	Title string     `json:"title"`
	// Text is the whole command, diff, question or plan, where there are options.
	Text string `json:"text"`
	// Options is empty for a prompt that has to be answered in the terminal.
	Options []Option `json:"options"`
	// Several reports that more than one option may be picked.
	Several bool `json:"several,omitempty"`
	// FreeText reports that a text may go with deny as its reason, or stand in for a question's options.
	FreeText bool `json:"freeText"`
	// Part and Parts place one part of a question among them all, counted from 1.
	Part  int `json:"part,omitempty"`
	Parts int `json:"parts,omitempty"`
}

// Option is one answer to a prompt.
type Option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Description is what the agent says beside the label.
	Description string `json:"description,omitempty"`
}

// AnswerParams answers a prompt.
type AnswerParams struct {
	ID string `json:"id"`
	// Options are ids or labels: one, unless the prompt takes several, and none beside a question's free text.
	Options []string `json:"options,omitempty"`
	Text    string   `json:"text,omitempty"`
}

// AnswerResult is the receipt of an answer.
type AnswerResult struct {
	ID   string `json:"id"`
	Pane string `json:"pane"`
	// Taken reports that the agent closed the prompt on this answer.
	Taken bool `json:"taken"`
	// Next is the question's next part. The agent gets all the answers with the last.
	Next    *Prompt `json:"next,omitempty"`
	Summary string  `json:"summary"`
}
