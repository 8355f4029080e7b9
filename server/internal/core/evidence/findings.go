package evidence

import "wilco/protocol"

// A finding is one rule's conclusion, in the words that a person reads.
type finding struct {
	state                 protocol.DeliveryState
	summary, advice, rule string
	lost                  protocol.Reason
}

const (
	adviceWait  = "Wait."
	adviceCheck = "Give it a moment, then check the agent."
	adviceLook  = "Look at the agent before you resend."
	// An agent that puts a prompt back has not acted on it, so to discard one that is wanted loses it.
	adviceAgain = "Submit it again if it is still wanted, or discard it."
)

func conclude(state protocol.DeliveryState, summary, advice, rule string) finding {
	return finding{state: state, summary: summary, advice: advice, rule: rule}
}

var (
	takenOnRecord = conclude(protocol.ReceivedAndStarted, "{agent} took it into a turn.", adviceWait,
		"The agent's own record of a prompt taken into a turn has this message's id.")
	takenOnScreen = conclude(protocol.ReceivedAndStarted, "{agent} took it into a turn.", adviceWait,
		"The screen shows this message's id among the submitted prompts, with the model's output after it.")
	takenAsAnswer = conclude(protocol.ReceivedAndStarted, "{agent} took it as the answer to its question.", adviceWait,
		"The agent's own record of the answer to a question has this message's id.")
	takenFromInbox = conclude(protocol.ReceivedAndStarted, "{agent} took it from its inbox.", adviceWait,
		"The agent asked for its waiting messages and was handed this one, so it is never typed.")

	queueRecorded = conclude(protocol.QueuedBehind, "In {agent}'s own queue, {place}. Not started.", adviceWait,
		"The agent's transcript has this message joining its queue, and not leaving it.")
	queueShown = conclude(protocol.QueuedBehind, "In {agent}'s own queue, {place}. Not started.", adviceWait,
		"The screen lists this message's id among the agent's queued prompts.")
	queueOutOfSight = conclude(protocol.QueuedBehind, "Last seen in {agent}'s own queue. Not started.", adviceWait,
		"The screen listed this message as queued, the turn goes on, and not all of the queue is in view.")
	queueUnlisted = conclude(protocol.QueuedBehind, "Submitted to {agent}'s own queue, which is not all in view. Not started.", adviceWait,
		"The text left the composer during a turn, no record has it taken, and the screen has no room to list it.")

	arrived = conclude(protocol.ReceivedNotStarted, "{agent} has it. No sign of work on it yet.", adviceCheck,
		"A hook, the transcript or the history has this message's id, but nothing shows it taken into a turn.")
	intercepted = conclude(protocol.ReceivedNotStarted, "{agent} has it. No sign of work on it yet.", adviceWait,
		"The agent has given this message to its plugins, and has yet to queue it or take it into a turn.")
	leftComposer = conclude(protocol.ReceivedNotStarted, "Submitted to {agent}. No sign of work on it yet.", adviceCheck,
		"The text has just left the composer, and nothing shows it taken into a turn.")
	pastedAtDialog = conclude(protocol.ReceivedNotStarted, "Pasted as {agent} opened a dialog, which may have dropped it.",
		"Answer that in the terminal. It goes in after that.", "The paste was written, and a dialog was open before it had shown.")
	commandTaken = conclude(protocol.ReceivedNotStarted, "{agent} took the command.", "Its result is in the terminal.",
		"The command left the composer after Enter. No record says what came of it.")

	inComposer = conclude(protocol.NeedsEnter, "In {agent}'s composer, not submitted.", "Submit it.",
		"The composer holds this message and nothing else.")
	backInComposer = conclude(protocol.NeedsEnter, "{agent} put it back in the composer.", adviceAgain,
		"The message left the composer and is there again, as after an interrupt, a recall or a blocking hook.")
	backOnceAsked = conclude(protocol.NeedsEnter, "{agent} put it back in the composer, and its model may have heard it.", adviceAgain,
		"The message had been submitted for a turn, and is in the composer again, as after an interrupt.")
	inComposerChanged = conclude(protocol.NeedsEnter, "In {agent}'s composer, but not as it was sent.", "Check the text in the terminal, and press Enter there.",
		"The composer holds this message in part, or among other text.")

	noTrace = conclude(protocol.Idle, "{agent} is at its prompt, with no trace of it.", "It may never have arrived. Resend it.",
		"The text left the composer, but the agent has done no work since, has nothing queued and has no record of it.")

	takenInPart = conclude(protocol.Unknown, "{agent} took only part of the text.", adviceLook,
		"The agent's record has this message's id, with less text than was sent.")
	arrivedThenNothing = conclude(protocol.Unknown, "{agent} had it, and is idle with no record of a turn on it.", adviceLook,
		"The message was seen to arrive, but the agent came to rest with no sign of having taken it.")
	noEcho = conclude(protocol.Unknown, "Pasted, but never seen in {agent}'s composer.", adviceLook,
		"The paste was written, and neither the screen nor any record has shown it.")
	unacknowledged = conclude(protocol.Unknown, "Handed to {agent}, with no sign that it has it.", adviceLook,
		"The text was written to the agent's own channel, and neither the screen nor any record has shown it.")
	perhapsErased = conclude(protocol.Unknown, "It left {agent}'s composer, with no sign that it was submitted.", adviceCheck,
		"The text left the composer on a key other than Enter, and the agent's records may still say more.")
	unproven = conclude(protocol.Unknown, "Submitted to {agent}, with no evidence of what became of it.", adviceLook,
		"The text left the composer, and no record or screen ties this message to any work.")
	agentEnded = conclude(protocol.Unknown, "{agent} ended with no record of having taken it.", adviceLook,
		"The agent or its server ended after the attempt began, and no record shows the message taken into a turn.")

	erased = finding{
		state: protocol.Unknown, lost: protocol.ReasonCleared,
		summary: "It was cleared from {agent}'s composer.",
		rule:    "The text left the composer on a key other than Enter, and the agent has no record of it.",
	}
	diedInComposer = finding{
		state: protocol.Unknown, lost: protocol.ReasonPaneClosed,
		summary: "{agent} ended with it still in the composer.",
		rule:    "The composer held the message, unsubmitted, when the agent ended.",
	}
)

var turnEndings = map[protocol.Outcome]string{
	protocol.OutcomeEnded:       "That turn has ended.",
	protocol.OutcomeInterrupted: "That turn was interrupted.",
	protocol.OutcomeError:       "That turn ended in an error.",
}

var turnAdvice = map[protocol.Outcome]string{
	protocol.OutcomeEnded:       "Read the reply: a turn's end does not prove that the work is finished.",
	protocol.OutcomeInterrupted: "Look at the agent.",
	protocol.OutcomeError:       "Look at the agent.",
}
