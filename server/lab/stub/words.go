package stub

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var (
	steeringWord = regexp.MustCompile(`\b(?:SHELL\b|LIMIT\b|ASK\b|SLOW:(\d+)|ERR(\d{3})|RUN\{(.*)\}|MCP\{(\w*) (\w+) ?(.*)\})`)
	// agentsOwn matches the texts that an agent adds by itself, where capitals steer nothing.
	agentsOwn = regexp.MustCompile(`^\s*(<system-reminder|<environment_context|<turn_aborted|<session_context|# AGENTS)`)
)

// steer answers a request that no gate holds, by the first of these words in its prompt:
//
//	SLOW:n    stream text for n seconds
//	SHELL     run a command that needs permission, and creates approved.txt
//	RUN{cmd}  run cmd
//	ASK       put a question with two options
//	ERRnnn    fail with that HTTP status
//	LIMIT     fail with a usage limit
//	MCP{server tool {"name": "value"}}  call an MCP tool; the arguments are optional
func steer(ctx context.Context, request Request) *Gate {
	gate := newGate(nil)
	prompt := strings.Join(slices.DeleteFunc(slices.Clone(request.Prompts), agentsOwn.MatchString), "\n")
	word := steeringWord.FindStringSubmatch(prompt)
	switch {
	case !request.Turn || word == nil:
		gate.Open(Reply{})
	case word[0] == "SHELL":
		gate.Open(Reply{Call: &Call{Command: "touch approved.txt", Escalate: true}})
	case word[0] == "LIMIT":
		gate.Open(Reply{Status: UsageLimit})
	case word[0] == "ASK":
		gate.Open(Reply{Call: Asks(Colour)})
	case word[1] != "":
		seconds, _ := strconv.Atoi(word[1])
		go drip(ctx, gate, seconds)
	case word[2] != "":
		status, _ := strconv.Atoi(word[2])
		gate.Open(Reply{Status: status})
	case word[5] != "":
		arguments, _ := gjson.Parse(word[6]).Value().(object)
		gate.Open(Reply{Call: &Call{Server: word[4], Tool: word[5], Arguments: arguments}})
	default:
		gate.Open(Reply{Call: &Call{Command: word[3]}})
	}
	return gate
}

func drip(ctx context.Context, gate *Gate, seconds int) {
	for i := range seconds {
		gate.Say(fmt.Sprintf("tick %d\n\n", i+1))
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
	gate.Open(Reply{})
}
