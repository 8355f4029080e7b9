package e2e

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/demo"
	"wilco/server/lab"
)

var (
	crashRounds = flag.Int("crash.rounds", 20, "how often the crash test kills a server")
	crashReal   = flag.Int("crash.real", 2, "how often it does so for each real agent")
	crashSeed   = flag.Uint64("crash.seed", 1, "the seed of its traffic and its moments")
)

// A crashSender sends numbered messages to one agent. As a careful client does,
// it repeats a request that got no receipt, under the same key.
type crashSender struct {
	from   *lab.Window
	to     string
	agent  *lab.Agent
	random *rand.Rand
	// receipts are what it was told, in order.
	receipts []protocol.Message
}

// sendNext reports whether it got a receipt.
func (s *crashSender) sendNext(ctx context.Context) bool {
	body := fmt.Sprintf("Number %d for %s.", len(s.receipts), s.to)
	m, err := client.Call(ctx, s.from.Conn, protocol.MessageSend, protocol.SendParams{To: s.to, Body: body, Key: body})
	refusal, refused := errors.AsType[*protocol.Error](err)
	switch {
	case err == nil:
		s.receipts = append(s.receipts, m)
	case refused && refusal.Code != protocol.CodeNotFound: // The other window may be down.
		s.from.T.Errorf("%q was refused: %v", body, err)
	}
	return err == nil
}

func (s *crashSender) burst(ctx context.Context) {
	for range 3 {
		time.Sleep(time.Duration(s.random.IntN(60)) * time.Millisecond)
		if !s.sendNext(ctx) {
			return
		}
	}
}

// The seed fixes the traffic, the victims and the delays. What a delay catches is up to the machine.
func TestCrashesCutNoTurnAndLeaveNothingInDoubt(t *testing.T) {
	outcomes := crashAtRandomPoints(t, false)
	lab.Equal(t, "the outcomes", fmt.Sprint(slices.Collect(maps.Keys(outcomes))), "[received_and_started ended]")
}

func TestRebootsLoseRepeatAndReorderNothing(t *testing.T) {
	outcomes := crashAtRandomPoints(t, true)
	// Only a message caught between its Enter and its record stays in doubt, and that is a short moment.
	if unheard := outcomes[string(protocol.Unknown)] + outcomes[string(protocol.Idle)]; unheard > *crashRounds/2 {
		t.Errorf("%d messages never reached a turn", unheard)
	}
}

// crashAtRandomPoints counts the messages by their last states. With reboots, the agents die too.
func crashAtRandomPoints(t *testing.T, reboots bool) map[string]int {
	// On a busy machine the queues outgrow the usual limit, and a refusal is not what is tested here.
	api, web := twoWindows(t, lab.Settings{"injection.evidence_timeout": "500ms", "limits.pending_per_target": 10_000})
	t.Logf("-crash.seed=%d -crash.rounds=%d", *crashSeed, *crashRounds)
	random := rand.New(rand.NewPCG(*crashSeed, 0))
	agents := []*lab.Agent{web.Spawn("demo", "quick", "--turn", "1ms"), web.Spawn("demo", "slower", "--turn", "30ms")}
	var senders []*crashSender
	for _, a := range agents {
		api.Sees("web/" + a.Name)
		senders = append(senders,
			&crashSender{from: web, to: a.Name, agent: a, random: rand.New(rand.NewPCG(random.Uint64(), 0))},
			&crashSender{from: api, to: "web/" + a.Name, agent: a, random: rand.New(rand.NewPCG(random.Uint64(), 0))})
	}

	for range *crashRounds {
		ctx, cancel := context.WithCancel(t.Context())
		var traffic sync.WaitGroup
		for _, s := range senders {
			traffic.Go(func() { s.burst(ctx) })
		}
		time.Sleep(time.Duration(random.IntN(250_000)) * time.Microsecond)
		victim := []*lab.Window{web, web, web, api}[random.IntN(4)]
		if reboots {
			victim.Reboot()
		} else {
			victim.Kill()
		}
		cancel()
		traffic.Wait()

		victim.Start()
		if victim == web && reboots {
			leavesNoOrphan(web)
			for _, a := range agents {
				a.Restart()
			}
		}
		// In the other rounds the traffic meets agents that are still starting.
		if random.IntN(4) > 0 {
			for _, a := range agents {
				a.Until("to be up", func(p protocol.Pane) bool { return p.Activity != protocol.ActivityStarting })
			}
		}
	}

	for _, s := range senders {
		// The first settles a request that was left open. The second meets no crash, and is behind all the rest.
		for range 2 {
			lab.Eventually(t, "a receipt", func() bool { return s.sendNext(t.Context()) })
		}
	}
	outcomes := map[string]int{}
	for _, s := range senders {
		s.agent.Finishes(lab.Await(s.from, s.receipts[len(s.receipts)-1], protocol.ReceivedAndStarted))
		s.judge(outcomes)
	}
	t.Logf("after %d crashes: %v", *crashRounds, outcomes)
	return outcomes
}

// judge holds what the sender was told against what the agent took in.
func (s *crashSender) judge(outcomes map[string]int) {
	t, records := s.from.T, s.agent.Records()
	listed := s.from.Messages(func(m protocol.Message) bool { return strings.HasSuffix(m.Body, " for "+s.to+".") })
	lab.Equal(t, "messages listed for "+s.to, len(listed), len(s.receipts))

	last := -1
	for _, m := range s.receipts {
		find := func(kind demo.RecordType) (at []int) {
			for i, r := range records {
				if r.Type == kind {
					at = append(at, slices.Repeat([]int{i}, strings.Count(r.Text, m.Body))...)
				}
			}
			return at
		}
		// A copy that died in the agent's queue was never heard, so another may follow it.
		queued, prompted := find(demo.Enqueued), find(demo.Prompted)
		if len(prompted) > 1 || len(prompted) == 1 && len(queued) > 0 && queued[len(queued)-1] > prompted[0] {
			t.Fatalf("%s went in again after it was heard: records %v and %v", m.ID, queued, prompted)
		}
		truthful := []string{string(protocol.Unknown), string(protocol.Idle)}
		if len(prompted) == 1 {
			truthful = []string{string(protocol.ReceivedAndStarted)}
			if prompted[0] <= last {
				t.Errorf("%s overtook or joined the message before it", m.ID)
			}
			last = prompted[0]
		}
		lab.Eventually(t, fmt.Sprintf("%s, heard %d times, to be one of %v", m.ID, len(prompted), truthful), func() bool {
			return slices.Contains(truthful, lab.StateOf(s.from.Current(m)))
		})
		if len(prompted) == 1 {
			outcomes[string(protocol.ReceivedAndStarted)+" "+string(s.from.Ended(m).Turn.Outcome)]++
		} else {
			outcomes[lab.StateOf(s.from.Current(m))]++
		}
	}
}

// crashesWithinSends has each kill fall before a message's paste, between that and its Enter, or in its turn.
func crashesWithinSends(a *lab.Agent) {
	t, w, random := a.T, a.Window, rand.New(rand.NewPCG(*crashSeed, uint64(len(a.Profile))))
	s := &crashSender{from: w, to: a.Name, agent: a, random: random}
	lab.Equal(t, "a receipt", s.sendNext(t.Context()), true)
	caught := map[string]int{}
	for range *crashReal {
		a.Finishes(s.receipts[len(s.receipts)-1])
		sent := len(s.receipts)
		var traffic sync.WaitGroup
		traffic.Go(func() { s.sendNext(t.Context()) })
		// The steps of typing are short, so short delays are the likelier.
		time.Sleep(time.Duration(math.Pow(600, random.Float64()) * float64(time.Millisecond)))
		w.Kill()
		traffic.Wait()
		events := slices.DeleteFunc(w.Journal.Events(), func(e lab.Event) bool { return e.Message == nil })
		if last := events[len(events)-1].Message; last.ID == s.receipts[sent-1].ID {
			caught["not accepted"]++
		} else {
			caught[cmp.Or(lab.StateOf(*last), "queued")]++
		}
		time.Sleep(time.Duration(random.IntN(3)*random.IntN(200)) * time.Millisecond)
		w.Start()
		lab.Equal(t, "a receipt", len(s.receipts) > sent || s.sendNext(t.Context()), true)
	}
	for _, m := range s.receipts {
		turn := a.Finishes(m).Turn
		lab.Equal(t, "the outcome of "+m.ID, turn.Outcome, protocol.OutcomeEnded)
		lab.Contains(t, "the reply to "+m.ID, turn.Reply, answerTo(a.RequestWith(lab.Header(m)).N))
	}
	t.Logf("%d messages ended well after kills at: %v", len(s.receipts), caught)
}
