package engine

import (
	"fmt"
	"reflect"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/tasks"
	"wilco/server/internal/core/typist"
)

// Pane is what it takes to list a pane and to start it again. Of its environment it has only paths.
type Pane struct {
	ID, Name, Agent, Cwd string
	Args                 []string
	CreatedAt            time.Time
	// Parent is the pane that started it, and NamedBy the one that chose its name. Each is empty for the person.
	Parent, NamedBy string
	// Member is its name in the person's team file.
	Member string

	// Front is the profile of an agent that was started by hand in a shell pane.
	Front string
	// Conversation is the id that the agent in front gave its conversation.
	Conversation string
	Place        core.Place
	// Run is the last launch of its agent, by which a later server finds the holder.
	Run RunID
	// PID and Started identify the process, so that it can be ended if its holder leaves it behind.
	PID     int
	Started int64
	// EndedAt is zero for a pane that was running when its server stopped.
	EndedAt  time.Time
	ExitCode int
	// Stopped marks one that was ended in good order: by the person, or by its server as that stopped.
	Stopped bool
	// SeenAt is when the person last looked at a turn's end, and DismissedAt when they last dismissed an error.
	SeenAt, DismissedAt time.Time
	// Called is what the person has been called for, or has seen, for as long as that lasts.
	Called protocol.Cause

	// Draft is the text that was set aside, last at DraftAt.
	Draft   string
	DraftAt time.Time
	// Closed marks a pane that is no longer listed. ClosedAt is set for as long as it can be brought back.
	Closed   bool
	ClosedAt time.Time
}

// pane is a [Pane] in this server, with its queue.
type pane struct {
	Pane
	queue

	// run is the present one, or the last if this server saw it exit.
	run RunID
	// takingUp reports a run of an earlier server that has yet to be caught up with, and silent one whose holder does not answer.
	takingUp, silent bool
	// terminal is as it was asked for, for a restart and for the panes that this one starts.
	terminal protocol.Terminal
	evidence *evidence.Agent
	typist   *typist.Typist
	// keys counts the person's.
	keys uint64
	// goneAt is when its agent ended. Messages wait for a while from then.
	goneAt time.Time
	// lastWords are those of an agent that ended in an error. They come from its screen, so they are never stored.
	lastWords string
	// taken has the messages that are on their way out of its inbox, each with the time by which it has to say more.
	taken map[string]time.Time

	// tasks are the open ones that it has, oldest first.
	tasks []*tasks.Task
	times
	// due is what the person is about to be called for, and neededSince tells one need from the next.
	due         protocol.CallEvent
	neededSince time.Time

	// job is for the request that the typist is working for, if any.
	job *outcome
	// afterLook begins the work for that request, where a look comes first.
	afterLook func(*typist.Typist) error
	ending    *ending

	// shown is the pane as of its last review, rule the grounds of its state, and news reports a change.
	shown protocol.Pane
	rule  string
	news  bool
}

func (p *pane) running() bool { return p.run != "" && p.EndedAt.IsZero() }

func (p *pane) lost() bool { return p.run == "" && p.EndedAt.IsZero() && !p.Closed }

func (p *pane) howLost() string {
	if p.Stopped {
		return "stopped with its server"
	}
	return "lost with its terminal"
}

func (p *pane) party() core.Party { return core.Party{Pane: p.ID, Name: p.Name} }

// addPane adds a pane in which nothing is running yet.
func (e *Engine) addPane(record Pane) *pane {
	p := &pane{Pane: record, taken: map[string]time.Time{}}
	p.pane = p
	e.panes, e.queues = append(e.panes, p), append(e.queues, &p.queue)
	e.follow(p, evidence.Traits{Title: p.Name})
	e.exited(p)
	return p
}

// follow starts afresh on the program that is in front in a pane.
func (e *Engine) follow(p *pane, traits evidence.Traits) {
	e.touch(&p.queue)
	p.evidence = evidence.NewAgent(e.now, traits)
	p.typist = typist.New(p.Name, &e.settings, &p.clock, &p.Mailbox, p.evidence)
}

func (e *Engine) exited(p *pane) {
	e.touch(&p.queue)
	p.takingUp, p.silent = false, false
	p.evidence.Exited(e.now)
	p.typist.Exited()
}

// retire gives each message of a program that is no more its last receipt.
func (e *Engine) retire(p *pane) {
	e.exited(p)
	e.stepTypist(p)
	e.updateReceipts(p)
	for _, m := range p.Messages {
		p.evidence.Forget(m.ID)
	}
}

const silentHolder = "its holder does not answer"

// describe brings shown up to date.
func (e *Engine) describe(p *pane) {
	view, stuck := p.evidence.View(), p.In(protocol.NeedsEnter)
	verdict := p.evidence.Present(stuck != nil || p.typist.Abandoned(), p.In(protocol.ReceivedNotStarted) != nil)
	shown := protocol.Pane{
		ID: p.ID, Name: p.Name, Agent: p.Agent, Cwd: p.Cwd, CreatedAt: p.CreatedAt,
		Activity: view.Activity, Detail: string(view.Dialog), Draft: p.typist.HasText(), Delivery: e.advised(verdict.Delivery),
		Waiting: p.Pending(), SavedDraft: p.Draft != "", Lost: p.lost(),
		Branch: e.branchOf(p), Member: p.Member, Unread: e.person.PendingFrom(p.ID),
	}
	if p.folder() != p.Cwd {
		shown.Folder = p.folder()
	}
	if stuck != nil {
		shown.Stuck = stuck.ID
	}
	switch {
	case p.silent:
		shown.PID, shown.Foreground, shown.Activity, shown.Detail = p.PID, p.Front, protocol.ActivityUnknown, silentHolder
		shown.Delivery = protocol.Delivery{State: protocol.Unknown, Summary: "Its terminal is held up: " + silentHolder + ".", Advice: "Run `wilco doctor`.", Evidence: shown.Delivery.Evidence}
		verdict.Rule = "The process that has the pane's terminal is overdue with an answer."
	case p.running():
		shown.PID, shown.Foreground, shown.Typing, shown.Prompt = p.PID, p.Front, p.typist.Typing(), p.typist.Prompts.Describe()
	case p.lost():
		shown.Detail, shown.Stopped = p.howLost(), p.Stopped
	case p.Stopped:
		shown.Detail, shown.Stopped = "stopped", true
	default:
		shown.Detail, shown.ExitCode = fmt.Sprintf("exit code %d", p.ExitCode), p.ExitCode
	}
	e.describeNeeds(p, &shown)
	p.keepTimes(e.now, shown)
	p.shown, p.rule, p.news = shown, verdict.Rule, p.news || !reflect.DeepEqual(shown, p.shown)
}

// result is the pane as a request leaves it.
func (p *pane) result(*core.Clock) (protocol.Pane, error) { return p.shown, nil }
