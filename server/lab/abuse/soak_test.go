package abuse

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	creack "github.com/creack/pty"

	"wilco/protocol"
	"wilco/server/internal/attach"
	"wilco/server/internal/classify"
	"wilco/server/internal/demo"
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
	*server
	mu sync.Mutex
	// sent has the ids of this round's messages, by pane and by number.
	sent map[string]map[int64]string
	// checked counts each agent's prompts from earlier rounds.
	checked map[string]int
}

func TestSoak(t *testing.T) {
	s := &soak{server: serve(t), checked: map[string]int{}}
	for i := range agents {
		s.spawn("demo", agentName(i), "--turn", "20ms")
	}
	s.spawn("shell", "flood", "-c", "while seq 20000; do sleep 0.5; done")

	var first usage
	for round := range rounds {
		s.sent = map[string]map[int64]string{}
		s.traffic(uint64(round))
		if t.Failed() {
			return
		}
		messages := s.checkTranscripts()
		now := s.atRest()
		t.Logf("round %d: %d messages, then %+v", round+1, messages, now)
		if round == 0 {
			first = now
		}
		s.eventually(func() error {
			if now := measure(); now.goroutines > first.goroutines || now.descriptors > first.descriptors || now.heap > first.heap+heapSlack {
				return fmt.Errorf("the server has grown from %+v to %+v", first, now)
			}
			return nil
		})
	}
}

func agentName(i int) string { return fmt.Sprint("agent-", i) }

func (s *soak) spawn(agent, name string, args ...string) {
	env := []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0", demo.EnvDir + "=" + filepath.Join(s.Root, name)}
	_, err := ask(s.person, protocol.PaneSpawn, protocol.SpawnParams{Agent: agent, Name: name, Args: args, Terminal: protocol.Terminal{Env: env}})
	must(s.t, err)
}

// traffic has every actor repeat its part until the round is over.
func (s *soak) traffic(seed uint64) {
	ctx, cancel := context.WithTimeout(s.t.Context(), *span/rounds)
	defer cancel()
	type part func(context.Context, *rand.Rand) error
	var actors sync.WaitGroup
	for i, act := range slices.Concat(
		slices.Repeat([]part{s.send}, senders), slices.Repeat([]part{s.view}, viewers), slices.Repeat([]part{s.subscribe}, subscribers),
	) {
		actors.Go(func() {
			for dice := rand.New(rand.NewPCG(seed, uint64(i))); ctx.Err() == nil; {
				if err := act(ctx, dice); err != nil {
					s.t.Error(err)
					cancel()
				}
			}
		})
	}
	actors.Wait()
}

// send gives one agent a few messages at once, and sees each through.
func (s *soak) send(_ context.Context, dice *rand.Rand) error {
	conn, err := s.connect(nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	to := agentName(dice.IntN(agents))
	var ids []string
	for range 1 + dice.IntN(3) {
		msg, err := ask(conn, protocol.MessageSend, protocol.SendParams{To: to, Body: fmt.Sprint("message ", dice.Uint64())})
		if err != nil {
			return err
		}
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
			return fmt.Errorf("%s did not get through a turn of %s (%w): %+v", id, to, err, msg.Timeline)
		}
	}
	return nil
}

// view attaches for a while, perhaps reading nothing, and then leaves in one of three ways.
func (s *soak) view(round context.Context, dice *rand.Rand) error {
	outer, tty, err := creack.Open()
	if err != nil {
		return err
	}
	defer outer.Close()
	defer tty.Close()
	if err := creack.Setsize(outer, &creack.Winsize{Cols: uint16(80 + dice.IntN(40)), Rows: uint16(24 + dice.IntN(10))}); err != nil {
		return err
	}
	conn, err := s.person.DialTerminal(s.t.Context())
	if err != nil {
		return err
	}
	ctx, detach := context.WithCancel(s.t.Context())
	defer detach()
	pane := []string{"flood", agentName(dice.IntN(agents))}[dice.IntN(2)]
	ended := make(chan error, 1)
	go func() {
		_, err := attach.Run(ctx, conn, attach.Hello{Pane: pane}, tty, tty)
		tty.Close() // ends a read that still waits for the first byte
		ended <- err
	}()
	if _, err := outer.Read(make([]byte, 1)); err != nil {
		return fmt.Errorf("%s was never shown: %w", pane, <-ended)
	}

	read := func() { _, _ = io.Copy(io.Discard, outer) }
	stalled := dice.IntN(2) == 0
	if !stalled {
		go read()
	}
	linger(round, dice)
	switch way := dice.IntN(3); {
	case way == 0 && stalled:
		outer.Close()
		return <-ended
	case way == 1:
		conn.Close()
	default:
		detach()
	}
	go read()
	return <-ended
}

// subscribe takes no events at all, and then vanishes.
func (s *soak) subscribe(round context.Context, dice *rand.Rand) error {
	ctx, vanish := context.WithCancel(round)
	defer vanish()
	conn, err := s.connect(func(protocol.Event) { <-ctx.Done() })
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := ask(conn, protocol.Subscribe, protocol.Empty{}); err != nil {
		return err
	}
	linger(round, dice)
	return nil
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
	for i := range agents {
		name := agentName(i)
		var got, want []string
		transcripts, err := filepath.Glob(filepath.Join(s.Root, name, "*.jsonl"))
		must(s.t, err)
		for _, transcript := range transcripts {
			records, err := demo.ReadTranscript(transcript)
			must(s.t, err)
			for _, record := range records {
				if id, _ := classify.HeaderID(record.Text); record.Type == demo.Prompted {
					got = append(got, id)
				}
			}
		}
		for _, seq := range slices.Sorted(maps.Keys(s.sent[name])) {
			want = append(want, s.sent[name][seq])
		}
		if got = got[s.checked[name]:]; !slices.Equal(got, want) {
			s.t.Fatalf("%s took %q, and was sent %q", name, got, want)
		}
		s.checked[name] += len(got)
		messages += len(got)
	}
	if messages == 0 {
		s.t.Fatal("nothing was sent")
	}
	return messages
}

type usage struct{ goroutines, descriptors, heap int }

func measure() usage {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/dev/fd")
	return usage{runtime.NumGoroutine(), len(open), int(memory.HeapAlloc)}
}

// atRest returns the usage once it has stopped falling.
func (s *soak) atRest() usage {
	now := measure()
	s.eventually(func() error {
		before := now
		if now = measure(); now.goroutines != before.goroutines || now.descriptors != before.descriptors {
			return fmt.Errorf("the server does not come to rest: %+v, then %+v", before, now)
		}
		return nil
	})
	return now
}
