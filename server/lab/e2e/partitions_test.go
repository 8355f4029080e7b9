package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/lab"
)

var (
	crossings = flag.Int("relay.messages", 240, "how many messages cross each relay of TestNoFaultOfTheNetworkLosesAMessage")
	faultSeed = flag.Uint64("relay.seed", 1, "the seed of its faults")
)

const (
	agentsEachEnd = 3
	// ahead is how many of a stream's messages may be unstarted at once.
	ahead = 8
	// faultEvery is how many messages are sent from one fault to the next. Up to half are sent during it.
	faultEvery = 40
)

// A stream is the numbered messages from one machine's person to one agent of the other.
type stream struct {
	from *lab.Window
	to   *lab.Agent
	// address is the agent's, there.
	address string
}

func TestNoFaultOfTheNetworkLosesAMessage(t *testing.T) {
	t.Parallel()
	for name, stockNodes := range map[string]int{"embedded": 0, "cluster": 3} {
		t.Run(name, func(t *testing.T) {
			m := openTwoMachines(t, stockNodes, lab.Settings{
				"link.heartbeat": "1s", "guards.rate_messages": 1 << 20, "guards.rate_machine": 1 << 20, "holds.settling": "0s",
			})
			var streams []stream
			for i := range agentsEachEnd {
				name := fmt.Sprint("agent-", i)
				streams = append(streams,
					stream{m.web, m.api.Spawn("demo", name, "--turn", "1ms"), "tower:api/" + name},
					stream{m.api, m.web.Spawn("demo", name, "--turn", "1ms"), "laptop:web/" + name})
			}
			each := (*crossings + len(streams) - 1) / len(streams)
			sent := make(chan struct{}, faultEvery/2)
			var senders sync.WaitGroup
			for _, s := range streams {
				s.from.Sees(s.address)
				senders.Go(func() {
					if err := s.send(t.Context(), each, sent); err != nil {
						t.Errorf("to %s: %v", s.address, err)
					}
				})
			}
			go func() {
				senders.Wait()
				close(sent)
			}()
			faults := m.spoil(rand.New(rand.NewPCG(*faultSeed, uint64(stockNodes))), sent)
			for _, s := range streams {
				s.check(each)
			}
			t.Logf("%d messages, each heard once and in order, under %v", each*len(streams), faults)
		})
	}
}

// spoil brings one fault after another while messages flow, with each kind once in a round, and counts them.
func (m twoMachines) spoil(dice *rand.Rand, sent <-chan struct{}) map[string]int {
	lasting := func(least, most time.Duration) { time.Sleep(least + time.Duration(dice.Int64N(int64(most-least)))) }
	lose := func(percent int, least, most time.Duration) func() {
		return func() {
			host := []*lab.Host{m.laptop, m.tower}[dice.IntN(2)]
			host.Lose(percent)
			lasting(least, most)
			host.Lose(0)
		}
	}
	kill := func(w *lab.Window) func() {
		return func() {
			w.Kill()
			lasting(0, time.Second)
			w.Start()
		}
	}
	down := -1
	type fault struct {
		name  string
		bring func()
	}
	faults := []fault{
		{"partitions", lose(100, time.Second/2, 3*time.Second)}, {"spells of loss", lose(20, time.Second, 2*time.Second)},
		{"kills of laptop", kill(m.web)}, {"kills of tower", kill(m.api)},
		{"kills of the relay", func() {
			if down >= 0 {
				m.Serve(down)
			}
			down = dice.IntN(len(m.Addresses))
			if m.Kill(down); len(m.Addresses) == 1 { // A cluster's node stays down until the next.
				lasting(0, time.Second)
				m.Serve(down)
				down = -1
			}
		}},
	}
	counts := map[string]int{}
	for round := 1; ; round++ {
		due := slices.Clone(faults)
		if round%10 == 0 {
			due = append(due, fault{"partitions that outlast the connection", lose(100, 35*time.Second, 40*time.Second)})
		}
		for _, at := range dice.Perm(len(due)) {
			for range faultEvery {
				if _, more := <-sent; !more {
					return counts
				}
			}
			due[at].bring()
			counts[due[at].name]++
		}
	}
}

// send sees each message through to its start. It outlives any server, as a script with --key would.
func (s stream) send(ctx context.Context, count int, sent chan<- struct{}) error {
	var ids []string
	for n := range count + ahead {
		if n < count {
			body := fmt.Sprintf("number %d for %s", n, s.address)
			m, err := insist(ctx, s.from, protocol.MessageSend, protocol.SendParams{To: s.address, Body: body, Key: body})
			if err != nil {
				return err
			}
			ids = append(ids, m.ID)
			select {
			case sent <- struct{}{}:
			case <-ctx.Done():
			}
		}
		if n >= ahead {
			result, err := insist(ctx, s.from, protocol.MessageWait, protocol.WaitParams{ID: ids[n-ahead], Until: protocol.UntilStarted, TimeoutMS: 2 * lab.Patience.Milliseconds()})
			if err != nil || !result.Reached {
				return fmt.Errorf("number %d has not started: %w: %+v", n-ahead, err, result.Message)
			}
		}
	}
	return nil
}

func insist[P, R any](ctx context.Context, w *lab.Window, method protocol.Method[P, R], params P) (result R, err error) {
	lab.Within(func() bool {
		var conn *client.Client
		if conn, err = w.Connect(nil); err != nil {
			return ctx.Err() != nil
		}
		defer conn.Close()
		result, err = client.Call(ctx, conn, method, params)
		return !client.Gone(err)
	})
	return result, err
}

var numbered = regexp.MustCompile(`number \d+ for \S+`)

// check goes by the agent's own transcript.
func (s stream) check(count int) {
	s.to.T.Helper()
	heard := numbered.FindAllString(fmt.Sprint(s.to.Prompts()), -1)
	for n, text := range heard {
		lab.Equal(s.to.T, "the next message", text, fmt.Sprintf("number %d for %s", n, s.address))
	}
	lab.Equal(s.to.T, "the messages that "+s.address+" heard", len(heard), count)
}
