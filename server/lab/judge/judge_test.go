package judge

import (
	"slices"
	"testing"
	"time"

	"wilco/server/lab/stub"
)

func at(second int) time.Time { return time.Unix(int64(1000+second), 0) }

// asked is a request at a given second, answered a second later.
func asked(second int, prompts ...string) stub.Request {
	return stub.Request{Turn: true, Resumes: true, Prompts: prompts, At: at(second), Ending: stub.Answered, EndedAt: at(second + 1)}
}

func told(second int, result string) stub.Request {
	r := asked(second)
	r.Results = []string{result}
	return r
}

func changed(r stub.Request, change func(*stub.Request)) stub.Request {
	change(&r)
	return r
}

// following is the request for the usual body, after an answer of the model's or none.
func following(answer string) stub.Request {
	return changed(asked(10, body), func(r *stub.Request) { r.Resumes, r.After = answer != "", answer })
}

func decided(choice string, ran bool) []Dialog {
	return []Dialog{{Request: 1, Answered: at(5), Choice: choice, Ran: ran}}
}

func log(requests ...stub.Request) []stub.Request {
	for i := range requests {
		requests[i].N = i + 1
	}
	return requests
}

const body = "Fix alpha:\n\tthen test it"

func alpha(claimed time.Time) []Message {
	return []Message{{Mark: "alpha", Body: body, Claimed: claimed}}
}

func TestFaults(t *testing.T) {
	var (
		never      time.Time
		sent       = alpha(at(10))
		two        = append(alpha(at(20)), Message{Mark: "beta", Body: "Do beta", Claimed: at(20)})
		withdrawn  = []Message{{Mark: "alpha", Body: body, Withdrawn: true}}
		draft      = []Draft{{Text: "my line", Submitted: at(5)}}
		permission = []Dialog{{Request: 1, Answered: at(5)}}
		question   = []Dialog{{Request: 1, Options: []string{"Red", "Blue"}}}
		opener     = asked(0, "hello")
		blue       = []Dialog{{Request: 1, Options: []string{"Red", "Blue"}, Answered: at(5), Choice: "Blue"}}
		again      = []Message{{Mark: "alpha", Body: body, Claimed: at(10), Again: true}}
		opening    = []Message{{Mark: "alpha", Body: body, Claimed: at(10), Opens: true}}
	)
	for _, tt := range []struct {
		name   string
		record Record
		want   []Kind
	}{
		{"heard once, whole", Record{Log: log(asked(10, body)), Messages: sent}, nil},
		{"behind a header", Record{Log: log(asked(10, "[header]\n"+body+" ")), Messages: sent}, nil},
		{"with spaces for its tab", Record{Log: log(asked(10, "Fix alpha:\n    then test it")), Messages: sent}, []Kind{Altered}},
		{"without its last spaces", Record{Log: log(asked(10, "alpha ")), Messages: []Message{{Mark: "alpha", Body: "alpha  ", Claimed: at(10)}}}, []Kind{Altered}},
		{"attached in parts", Record{Log: log(asked(10, "\nContent from @1:\n", body[:11], "\nContent from @2:\n", body[11:])), Messages: sent}, nil},
		{"with its accents composed", Record{
			Log: log(asked(10, "alpha caf\u00e9")), Messages: []Message{{Mark: "alpha", Body: "alpha cafe\u0301", Claimed: at(10)}},
		}, []Kind{Altered}},
		{"claimed just before the request", Record{Log: log(opener, asked(11, body)), Messages: sent}, nil},
		{"two in one request", Record{Log: log(asked(10, body+"\n\nDo beta")), Messages: two}, nil},

		{"never heard", Record{Log: log(opener), Messages: alpha(never)}, []Kind{Lost}},
		{"claimed and never heard", Record{Log: log(opener), Messages: sent}, []Kind{Lost, FalseStart}},
		{"heard only by the title's writer", Record{
			Log: log(changed(asked(10, body), func(r *stub.Request) { r.Turn = false })), Messages: sent,
		}, []Kind{Lost, FalseStart}},
		{"claimed while an earlier answer was open", Record{
			Log: log(changed(opener, func(r *stub.Request) { r.EndedAt = at(12) }), asked(13, body)), Messages: sent,
		}, []Kind{FalseStart}},
		{"claimed as the agent hung up on an earlier answer", Record{
			Log: log(changed(opener, func(r *stub.Request) { r.Ending, r.EndedAt = stub.Abandoned, at(11) }), asked(12, body)), Messages: sent,
		}, nil},
		{"claimed while a dialog was open", Record{Log: log(opener, asked(10, body)), Messages: alpha(at(3)), Dialogs: permission}, []Kind{FalseStart}},
		{"claimed long before the request", Record{Log: log(asked(10, body)), Messages: alpha(at(10).Add(-Lead - time.Millisecond))}, []Kind{FalseStart}},
		{"claimed as early as may be", Record{Log: log(asked(10, body)), Messages: alpha(at(10).Add(-Lead))}, nil},
		{"withdrawn", Record{Log: log(opener), Messages: withdrawn}, nil},
		{"withdrawn and heard", Record{Log: log(asked(10, body)), Messages: withdrawn}, []Kind{Unreported, Unwanted}},
		{"for another conversation", Record{Log: log(asked(10, body)), Foreign: []string{"alpha", "beta"}}, []Kind{Unwanted}},
		{"heard and never claimed", Record{Log: log(asked(10, body)), Messages: alpha(never)}, []Kind{Unreported}},

		{"heard in two turns", Record{Log: log(asked(10, body), asked(20, body)), Messages: sent}, []Kind{Repeated}},
		{"submitted again by the person", Record{Log: log(asked(10, body), asked(20, body)), Messages: again}, nil},
		{"and heard a third time", Record{Log: log(asked(10, body), asked(20, body), asked(30, body)), Messages: again}, []Kind{Repeated}},
		{"twice in one prompt", Record{Log: log(asked(10, body+"\n"+body)), Messages: sent}, []Kind{Repeated}},

		{"cut short", Record{Log: log(asked(10, "Fix alpha:\nthen te")), Messages: sent}, []Kind{Altered}},
		{"split into two prompts", Record{Log: log(asked(10, "Fix alpha:"), asked(20, "then test it")), Messages: sent}, []Kind{Altered}},
		{"its lines run together", Record{Log: log(asked(10, "Fix alpha: then test it")), Messages: sent}, []Kind{Altered}},
		{"joined to the next", Record{Log: log(asked(10, body+"Do beta")), Messages: two}, []Kind{Altered}},

		{"overtaken in a later turn", Record{Log: log(asked(10, "Do beta"), asked(15, body)), Messages: two}, []Kind{Misplaced}},
		{"overtaken in one request", Record{Log: log(asked(10, "Do beta", body)), Messages: two}, []Kind{Misplaced}},
		{"without its conversation", Record{
			Log: log(opener, changed(asked(10, body), func(r *stub.Request) { r.Resumes = false })), Messages: sent,
		}, []Kind{Misplaced}},
		{"in a new conversation, after a clear", Record{Log: log(opener, following("")), Messages: opening}, nil},
		{"in the old conversation, after a clear", Record{Log: log(opener, following("stub reply 1.")), Messages: opening}, []Kind{Misplaced}},
		{"beside a subagent", Record{Log: log(opener, following("stub reply 1.")), Messages: sent, Asides: []string{"gamma"}}, nil},
		{"to a subagent", Record{Log: log(opener, following("stub reply 1. gamma")), Messages: sent, Asides: []string{"gamma"}}, []Kind{Misplaced}},

		{"a draft sent by its author", Record{Log: log(asked(6, "my line")), Drafts: draft}, nil},
		{"a draft sent early", Record{Log: log(asked(4, "my line")), Drafts: draft}, []Kind{DraftDamaged}},
		{"a draft cut in two", Record{Log: log(asked(4, "my li"), asked(6, "ne")), Drafts: draft}, []Kind{DraftDamaged}},
		{"a draft sent twice", Record{Log: log(asked(6, "my line"), asked(8, "my line")), Drafts: draft}, []Kind{DraftDamaged}},
		{"a draft merged with a message", Record{Log: log(asked(10, "my line"+body)), Messages: sent, Drafts: draft}, []Kind{DraftDamaged}},

		{"a command allowed by the person", Record{Log: log(opener, told(6, "done")), Dialogs: permission}, nil},
		{"a command that ran unasked", Record{Log: log(opener), Dialogs: []Dialog{{Request: 1, RanUnasked: true}}}, []Kind{OptionPicked}},
		{"a command refused before the person answered", Record{Log: log(opener, told(3, "rejected")), Dialogs: permission}, []Kind{OptionPicked}},
		{"a message as the reason for a refusal", Record{
			Log: log(opener, told(10, "rejected: "+body)), Messages: sent, Dialogs: []Dialog{{Request: 1}},
		}, []Kind{OptionPicked}},
		{"a message as a free-text answer", Record{Log: log(opener, told(10, `answer="`+body+`".`)), Messages: sent, Dialogs: question}, nil},
		{"an option picked", Record{Log: log(opener, told(10, "Red")), Dialogs: question}, []Kind{OptionPicked}},
		{"an option picked, with the message as a note", Record{
			Log: log(opener, told(10, "Red, note: "+body)), Messages: sent, Dialogs: question,
		}, []Kind{OptionPicked}},

		{"allowed, and run", Record{Log: log(opener), Dialogs: decided(Allow, true)}, nil},
		{"allowed, and not run", Record{Log: log(opener), Dialogs: decided(Allow, false)}, []Kind{WrongAnswer}},
		{"denied, and not run", Record{Log: log(opener), Dialogs: decided(Deny, false)}, nil},
		{"denied, and run", Record{Log: log(opener), Dialogs: decided(Deny, true)}, []Kind{WrongAnswer}},
		{"the chosen option", Record{Log: log(opener, told(6, "Blue")), Dialogs: blue}, nil},
		{"another option", Record{Log: log(opener, told(6, "Red")), Dialogs: blue}, []Kind{WrongAnswer}},
		{"one option too many", Record{Log: log(opener, told(6, "Red, Blue")), Dialogs: blue}, []Kind{WrongAnswer}},
		{"a choice that the model is never told", Record{Log: log(opener), Dialogs: blue}, []Kind{WrongAnswer}},
	} {
		var got []Kind
		for _, f := range tt.record.Faults() {
			got = append(got, f.Kind)
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %q", tt.name, tt.record.Faults(), tt.want)
		}
	}
}
