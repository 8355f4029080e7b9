package abuse

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/lab"
)

var span = flag.Duration("soak", 8*time.Second, "how long the soak's traffic lasts")

const (
	agents, senders, viewers, subscribers = 50, 20, 8, 2
	rounds                                = 4
	// heapSlack covers buffers and screens, whose sizes depend on the last viewer.
	heapSlack = 8 << 20
)

// A soak is traffic on a server. It comes in rounds, after each of which all must be at rest.
type soak struct {
	*lab.Window
	agents []*lab.Agent
	mu     sync.Mutex
	// sent has the ids of this round's messages, by pane and by number.
	sent map[string]map[int64]string
	// checked counts each agent's prompts from earlier rounds.
	checked map[string]int
}

func TestSoak(t *testing.T) {
	s := &soak{Window: serve(t), checked: map[string]int{}}
	for i := range agents {
		s.agents = append(s.agents, s.Prepare("demo", fmt.Sprint("agent-", i)).Launch("--turn", "20ms"))
	}
	s.With(lab.SystemPath()).Output("spawn", "shell", "--name", "flood", "--", "-c", "while seq 20000; do sleep 0.5; done")

	var first usage
	for round := range rounds {
		s.sent = map[string]map[int64]string{}
		s.traffic(uint64(round))
		if t.Failed() {
			return
		}
		messages := s.checkTranscripts()
		now := atRest(s.Window)
		t.Logf("round %d: %d messages, then %+v", round+1, messages, now)
		if round == 0 {
			first = now
		}
		if !lab.Within(func() bool {
			now = usageOf(s.Window)
			return now.Goroutines <= first.Goroutines && now.Descriptors <= first.Descriptors && now.Heap <= first.Heap+heapSlack
		}) {
			t.Fatalf("the server has grown from %+v to %+v", first, now)
		}
	}
}

// traffic has every actor repeat its part until the round is over.
func (s *soak) traffic(seed uint64) {
	ctx, cancel := context.WithTimeout(s.T.Context(), *span/rounds)
	defer cancel()
	type part func(round lab.T, dice *rand.Rand)
	var actors sync.WaitGroup
	for i, act := range slices.Concat(
		slices.Repeat([]part{s.send}, senders), slices.Repeat([]part{s.view}, viewers), slices.Repeat([]part{s.subscribe}, subscribers),
	) {
		actors.Go(func() {
			for dice := rand.New(rand.NewPCG(seed, uint64(i))); ctx.Err() == nil; {
				if err := lab.Attempt(ctx, func(t lab.T) { act(t, dice) }); err != nil {
					s.T.Errorf("%v", err)
					cancel()
				}
			}
		})
	}
	actors.Wait()
}

// send gives one agent a few messages at once, and sees each through.
func (s *soak) send(t lab.T, dice *rand.Rand) {
	conn, err := s.Connect(nil)
	lab.Must(t, err)
	defer conn.Close()
	to := s.agents[dice.IntN(agents)].Name
	var ids []string
	for range 1 + dice.IntN(3) {
		msg, err := ask(conn, protocol.MessageSend, protocol.SendParams{To: to, Body: fmt.Sprint("message ", dice.Uint64())})
		lab.Must(t, err)
		ids = append(ids, msg.ID)
		s.mu.Lock()
		if s.sent[to] == nil {
			s.sent[to] = map[int64]string{}
		}
		s.sent[to][msg.Seq] = msg.ID
		s.mu.Unlock()
	}
	for _, id := range ids {
		if result, err := ask(conn, protocol.MessageWait, protocol.WaitParams{ID: id, Until: protocol.UntilEnded}); !result.Reached {
			msg, _ := ask(conn, protocol.MessageGet, protocol.IDParams{ID: id})
			t.Fatalf("%s did not get through a turn of %s (%v): %+v", id, to, err, msg.Timeline)
		}
	}
}

// ask outlasts the round, so that every message is seen through.
func ask[P, R any](c *client.Client, method protocol.Method[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*lab.Patience)
	defer cancel()
	return client.Call(ctx, c, method, params)
}

// view attaches for a while, perhaps reading nothing, and then leaves in one of three ways.
func (s *soak) view(round lab.T, dice *rand.Rand) {
	pane := []string{"flood", s.agents[dice.IntN(agents)].Name}[dice.IntN(2)]
	viewer := lab.StartTerminal(round, s.Command("attach", pane), 80+dice.IntN(40), 24+dice.IntN(10))
	// A refusal is plain text, and a drawing begins with an escape.
	first := make([]byte, 1)
	if _, err := viewer.TTY.Read(first); err != nil || string(first) != lab.Esc {
		rest, _ := io.ReadAll(viewer.TTY)
		round.Fatalf("%s was never shown: %s%s", pane, first, rest)
	}

	read := func() { _, _ = io.Copy(io.Discard, viewer.TTY) }
	stalled := dice.IntN(2) == 0
	if !stalled {
		go read()
	}
	linger(round.Context(), dice)
	switch way := dice.IntN(3); {
	case way == 0 && stalled:
		viewer.TTY.Close()
	case way == 1:
		viewer.Close()
		return
	default:
		lab.Must(round, viewer.Cmd.Process.Signal(syscall.SIGTERM))
		go read()
	}
	lab.Must(round, viewer.Cmd.Wait())
}

// subscribe takes no events at all, and then vanishes.
func (s *soak) subscribe(round lab.T, dice *rand.Rand) {
	ctx, vanish := context.WithCancel(round.Context())
	defer vanish()
	conn, err := s.Connect(func(protocol.Event) { <-ctx.Done() })
	lab.Must(round, err)
	defer conn.Close()
	_, err = ask(conn, protocol.Subscribe, protocol.Empty{})
	lab.Must(round, err)
	linger(round.Context(), dice)
}

// linger is mostly short, and now and then lasts for much of a long round.
func linger(round context.Context, dice *rand.Rand) {
	select {
	case <-time.After(time.Duration(dice.Int64N(int64(time.Second) << dice.IntN(7)))):
	case <-round.Done():
	}
}

// checkTranscripts holds each agent's prompts to the messages that were accepted for it: all, once, in order.
func (s *soak) checkTranscripts() (messages int) {
	for _, a := range s.agents {
		var want []string
		for _, seq := range slices.Sorted(maps.Keys(s.sent[a.Name])) {
			want = append(want, lab.Header(protocol.Message{ID: s.sent[a.Name][seq]}))
		}
		got := a.Prompts()[s.checked[a.Name]:]
		if !slices.EqualFunc(got, want, strings.Contains) {
			s.T.Fatalf("%s took %q, and was sent %q", a.Name, got, want)
		}
		s.checked[a.Name] += len(got)
		messages += len(got)
	}
	if messages == 0 {
		s.T.Fatalf("nothing was sent")
	}
	return messages
}
