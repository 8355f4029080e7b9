package lab

import (
	"fmt"
	"slices"

	"wilco/protocol"
)

// Send sends as the person.
func (w *Window) Send(to, body string, flags ...string) protocol.Message {
	w.T.Helper()
	return Ask[protocol.Message](w, append(append([]string{"send"}, flags...), "--", to, body)...)
}

// Do applies a verb such as submit or withdraw to a message.
func (w *Window) Do(verb string, m protocol.Message) protocol.Message {
	w.T.Helper()
	return Ask[protocol.Message](w, verb, m.ID)
}

// SubmitAgain submits a message that an interrupt has put back, so the audit lets the model be asked once more.
func (w *Window) SubmitAgain(m protocol.Message) protocol.Message {
	w.T.Helper()
	w.again = append(w.again, m.ID)
	return w.Do("submit", m)
}

// Current returns the message as it is now.
func (w *Window) Current(m protocol.Message) protocol.Message {
	w.T.Helper()
	return Call(w, protocol.MessageGet, protocol.IDParams{ID: m.ID})
}

// StateOf is the most telling word for a message: its hold, else its delivery state, else its status.
func StateOf(m protocol.Message) string {
	switch {
	case m.Status == protocol.StatusQueued:
		return string(m.Hold)
	case m.Status == protocol.StatusSent && m.Delivery != nil:
		return string(m.Delivery.State)
	}
	return string(m.Status)
}

// Await waits for a message to have a hold, a delivery state or a final status.
func Await[S ~string](w *Window, m protocol.Message, state S) protocol.Message {
	w.T.Helper()
	Eventually(w.T, fmt.Sprintf("%s to be %s", m.ID, state), func() bool {
		m = w.Current(m)
		return StateOf(m) == string(state)
	})
	return m
}

// Stays checks that a message has a state, and keeps it for a second.
func Stays[S ~string](w *Window, m protocol.Message, state S) {
	w.T.Helper()
	Throughout(w.T, AWhile, fmt.Sprintf("%s is %s", m.ID, state), func() bool { return StateOf(w.Current(m)) == string(state) })
}

// Ended waits for the end of the turn that took a message.
func (w *Window) Ended(m protocol.Message) protocol.Message {
	w.T.Helper()
	Eventually(w.T, "the end of the turn of "+m.ID, func() bool {
		m = w.Current(m)
		return m.Turn != nil
	})
	return m
}

// Messages lists those that match, oldest first.
func (w *Window) Messages(match func(protocol.Message) bool) (found []protocol.Message) {
	w.T.Helper()
	for page := (protocol.PageParams{}); ; {
		listed := Call(w, protocol.MessageList, page)
		for _, m := range listed.Messages {
			if match(m) {
				found = append([]protocol.Message{m}, found...)
			}
		}
		if page.Before = listed.Next; page.Before == 0 {
			return found
		}
	}
}

// First waits for a message that matches, such as one that an agent or Wilco is about to send.
func (w *Window) First(what string, match func(protocol.Message) bool) protocol.Message {
	w.T.Helper()
	Eventually(w.T, what, func() bool { return len(w.Messages(match)) > 0 })
	return w.Messages(match)[0]
}

// Header is the part of a message's first line that tells it from any other.
func Header(m protocol.Message) string { return " id: " + m.ID }

// RestsOn reports whether a source is among the evidence for a message's state.
func RestsOn(m protocol.Message, source protocol.Source) bool {
	return m.Delivery != nil && slices.ContainsFunc(m.Delivery.Evidence, func(e protocol.Evidence) bool { return e.Source == source })
}
