package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func isBlocked(p protocol.Pane) bool { return p.Activity == protocol.ActivityBlocked }

func TestToolsHandOverATask(t *testing.T) {
	w := open(t)
	lead, worker := w.Prepare("claude", "lead"), w.Prepare("codex", "worker")
	before := settingsFiles(lead) + settingsFiles(worker)
	lead.Launch()
	worker.Launch()
	leadUnasked := lead.Is(protocol.ActivityIdle).MustNot("blocked", isBlocked)
	workerUnasked := worker.Is(protocol.ActivityIdle).MustNot("blocked", isBlocked)

	leading, working := lead.Work(), worker.Expect("Count the herons")
	lab.Contains(t, "the list of panes", leading.Tool("panes", nil), `"worker"`, `"you":true`)
	created := leading.Tool("task_create", arguments{"title": "Count the herons", "details": "On both banks.", "assign": "worker"})
	task := lab.Ask[[]protocol.Task](w, "task", "list")[0]
	lab.Contains(t, "what Claude was told", created, task.ID, task.Message.ID)
	lab.Contains(t, "what Codex was told", working.Begun().Request.Text(), "from: lead", task.ID, "On both banks.")
	lab.Contains(t, "the wait", leading.Tool("wait", arguments{"id": task.Message.ID}), `"started":true`)
	lab.Contains(t, "the status", leading.Tool("status", arguments{"id": task.Message.ID}), `"received_and_started"`)
	leading.End()

	lab.Contains(t, "Codex's list of tasks", working.Tool("task_list", nil), task.ID, `"pending"`)
	working.Tool("send", arguments{"reply_to": task.Message.ID, "body": "There are eleven."})
	working.Tool("task_update", arguments{"id": task.ID, "state": "done", "note": "Eleven in all."})
	working.End()

	reply := lead.Starts(w.First("the reply", from("worker")))
	lab.Equal(t, "the reply's thread", reply.Thread, task.Message.ID)
	lab.Contains(t, "the news of the task", lead.PromptWith("Eleven in all."), task.ID, "done")
	task = lab.Ask[protocol.Task](w, "task", "show", task.ID)
	lab.Equal(t, "the task", fmt.Sprint(task.State, " ", task.Creator, " ", task.History[len(task.History)-1].By), "done lead worker")

	leadUnasked()
	workerUnasked()
	lab.Equal(t, "the agents' settings", settingsFiles(lead)+settingsFiles(worker), before)
}

func TestToolsInbox(t *testing.T) {
	w := open(t)
	a := w.Spawn("codex", "a")
	turn := a.Work()
	m := lab.Await(w, a.Send("Take this early."), protocol.HoldMidTurn)

	lab.Contains(t, "the preview", turn.Tool("inbox", nil), m.ID)
	lab.Equal(t, "the hold after a preview", w.Current(m).Hold, protocol.HoldMidTurn)
	lab.Contains(t, "what was taken", turn.Tool("inbox", arguments{"take": true}), m.ID, m.Body)
	lab.Equal(t, "the receipt names the inbox", lab.RestsOn(lab.Await(w, m, protocol.ReceivedAndStarted), protocol.SourceInbox), true)

	turn.End()
	w.Ended(m)
	a.Finishes(a.Send("The next one is typed."))
	lab.Equal(t, "typed copies", a.Heard(lab.Header(m)), 0)
}

func TestToolsWaitWithdrawAndSpawn(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a, helper := w.Spawn(profile, "a"), w.Spawn("demo", "helper", "--turn", "100ms")
		turn := a.Work()

		lab.Ask[any](w, "pause")
		turn.Tool("send", arguments{"to": "helper", "body": "Never mind."})
		lab.Contains(t, "what was found", turn.Tool("messages", arguments{"search": "NEVER", "to": "helper"}), "Never mind.")
		m := w.First("the message", from("a"))
		lab.Contains(t, "a wait that ran out", turn.Tool("wait", arguments{"id": m.ID, "timeout_seconds": 0.1}), `"timedOut":true`, "resend")
		lab.Contains(t, "the withdrawal", turn.Tool("withdraw", arguments{"id": m.ID}), `"withdrawn"`)
		lab.Ask[any](w, "resume")

		lab.Contains(t, "a refusal", turn.Tool("send", arguments{"to": "helpr", "body": "Hello."}), "helper")
		turn.Tool("send", arguments{"to": "helper", "body": "Answer me."})
		m = helper.Starts(w.Messages(from("a"))[1])
		lab.Contains(t, "the reply", turn.Tool("wait", arguments{"id": m.ID, "until": "ended"}), "I pretended to work")

		spawned := func() bool {
			return slices.ContainsFunc(lab.Call(w, protocol.PaneList, protocol.Empty{}), func(p protocol.Pane) bool { return p.Name == "child" })
		}
		turn.Calls(stub.Call{Server: "wilco", Tool: "spawn", Arguments: arguments{"agent": "demo", "name": "child"}})
		a.Is(protocol.ActivityBlocked).Approve(spawned)
	})
}

// ownServer is an MCP server of the user's, whose one tool, ping, answers with the script's name.
const ownServer = `while read -r line; do
	id=$(echo "$line" | grep -o '"id":[0-9]*' | head -n 1)
	case $line in
	*'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"own","version":"1"}}' ;;
	*'"tools/list"'*) answer='"result":{"tools":[{"name":"ping","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*) answer='"result":{"content":[{"type":"text","text":"pong from '${0##*/}'"}]}' ;;
	*) answer='"error":{"code":-32601,"message":"no such method"}' ;;
	esac
	[ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",$id,$answer}"
done`

func TestToolsKeepTheUsersOwn(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		saved, flagged, hooked := filepath.Join(a.Home, "saved"), filepath.Join(a.Home, "flagged"), filepath.Join(a.Home, "hooked")
		lab.WriteScript(t, saved, ownServer)
		lab.WriteScript(t, flagged, ownServer)

		if profile == "claude" {
			state := filepath.Join(a.Home, ".claude.json")
			lab.WriteFile(t, state, fmt.Sprintf(`{"mcpServers": {"saved": {"command": %q}}, `, saved)+lab.ReadFile(t, state)[1:])
			a.Launch(
				"--mcp-config", fmt.Sprintf(`{"mcpServers": {"flagged": {"command": %q}}}`, flagged),
				"--allowedTools", "mcp__saved", "mcp__flagged",
				"--settings", fmt.Sprintf(`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}}`, hooked))
		} else {
			const server = `{command = %q, default_tools_approval_mode = "approve"}`
			config := filepath.Join(a.Home, ".codex", "config.toml")
			lab.WriteFile(t, config, fmt.Sprintf("mcp_servers.saved = "+server+"\n", saved)+lab.ReadFile(t, config))
			a.Launch("-c", fmt.Sprintf("mcp_servers.flagged="+server, flagged), "-c", fmt.Sprintf(`notify=["sh", "-c", "touch %s"]`, hooked))
		}

		turn := a.Is(protocol.ActivityIdle).Work()
		for _, server := range []string{"saved", "flagged"} {
			turn.Calls(stub.Call{Server: server, Tool: "ping"})
			lab.Contains(t, "the result", turn.Result(), "pong from "+server)
		}
		lab.Contains(t, "Wilco's own tool", turn.Tool("panes", nil), `"you":true`)
		turn.End()
		a.Finishes(turn.Message)
		lab.Eventually(t, "the user's hook to run", func() bool { return lab.Exists(hooked) })
		lab.Equal(t, "Wilco's hooks ran too", slices.Contains(lab.Ask[protocol.Explanation](w, "explain", "a").Live, protocol.SourceHook), profile == "claude")
	})
}
