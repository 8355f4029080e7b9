package lab

import (
	"fmt"
	"strings"

	"wilco/protocol"
)

// Asked waits for a prompt that has options, and text in it.
func (a *Agent) Asked(text string) protocol.Prompt {
	a.T.Helper()
	var asked protocol.Prompt
	if !Within(func() bool {
		if p := a.Pane().Prompt; p != nil {
			asked = *p
		}
		return len(asked.Options) > 0 && strings.Contains(asked.Text, text)
	}) {
		a.T.Fatalf("%s never asked about %q with options, but %+v", a.Name, text, asked)
	}
	return asked
}

// Answers answers a prompt from outside the terminal, and checks that the agent took that or has a part more to ask.
func (w *Window) Answers(p protocol.Prompt, args ...string) protocol.AnswerResult {
	w.T.Helper()
	result := Ask[protocol.AnswerResult](w, append([]string{"answer", p.ID}, args...)...)
	Equal(w.T, fmt.Sprintf("%q was taken, or is kept", args), result.Taken != (result.Next != nil), true)
	return result
}
