package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

func isBlocked(p protocol.Pane) bool { return p.Activity == protocol.ActivityBlocked }

func TestToolsHandOverATask(t *testing.T) {
	w := open(t)
	lead, worker := w.prepare("claude", "lead"), w.prepare("codex", "worker")
	before := lead.settingsFiles() + worker.settingsFiles()
	lead.launch()
	worker.launch()
	leadUnasked := lead.is(protocol.ActivityIdle).mustNot("blocked", isBlocked)
	workerUnasked := worker.is(protocol.ActivityIdle).mustNot("blocked", isBlocked)

	leading, working := lead.work(), worker.expect("Count the herons")
	contains(t, "the list of panes", leading.tool("panes", nil), `"worker"`, `"you":true`)
	created := leading.tool("task_create", arguments{"title": "Count the herons", "details": "On both banks.", "assign": "worker"})
	task := ask[[]protocol.Task](w, "task", "list")[0]
	contains(t, "what Claude was told", created, task.ID, task.Message.ID)
	contains(t, "what Codex was told", working.begun().request.Text(), "from: lead", task.ID, "On both banks.")
	contains(t, "the wait", leading.tool("wait", arguments{"id": task.Message.ID}), `"started":true`)
	contains(t, "the status", leading.tool("status", arguments{"id": task.Message.ID}), `"received_and_started"`)
	leading.end()

	contains(t, "Codex's list of tasks", working.tool("task_list", nil), task.ID, `"pending"`)
	working.tool("send", arguments{"reply_to": task.Message.ID, "body": "There are eleven."})
	working.tool("task_update", arguments{"id": task.ID, "state": "done", "note": "Eleven in all."})
	working.end()

	reply := lead.starts(w.first("the reply", from("worker")))
	equal(t, "the reply's thread", reply.Thread, task.Message.ID)
	contains(t, "the news of the task", lead.promptWith("Eleven in all."), task.ID, "done")
	task = ask[protocol.Task](w, "task", "show", task.ID)
	equal(t, "the task", fmt.Sprint(task.State, " ", task.Creator, " ", task.History[len(task.History)-1].By), "done lead worker")

	leadUnasked()
	workerUnasked()
	equal(t, "the agents' settings", lead.settingsFiles()+worker.settingsFiles(), before)
}

func TestToolsInbox(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a")
	turn := a.work()
	m := await(w, a.send("Take this early."), protocol.HoldMidTurn)

	contains(t, "the preview", turn.tool("inbox", nil), m.ID)
	equal(t, "the hold after a preview", w.current(m).Hold, protocol.HoldMidTurn)
	contains(t, "what was taken", turn.tool("inbox", arguments{"take": true}), m.ID, m.Body)
	equal(t, "the receipt names the inbox", restsOn(await(w, m, protocol.ReceivedAndStarted), protocol.SourceInbox), true)

	turn.end()
	w.ended(m)
	a.finishes(a.send("The next one is typed."))
	equal(t, "typed copies", a.heard(header(m)), 0)
}

func TestToolsWaitWithdrawAndSpawn(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a, helper := w.spawn(profile, "a"), w.spawn("demo", "helper", "--turn", "100ms")
		turn := a.work()

		ask[any](w, "pause")
		turn.tool("send", arguments{"to": "helper", "body": "Never mind."})
		m := w.first("the message", from("a"))
		contains(t, "a wait that ran out", turn.tool("wait", arguments{"id": m.ID, "timeout_seconds": 0.1}), `"timedOut":true`, "resend")
		contains(t, "the withdrawal", turn.tool("withdraw", arguments{"id": m.ID}), `"withdrawn"`)
		ask[any](w, "resume")

		contains(t, "a refusal", turn.tool("send", arguments{"to": "helpr", "body": "Hello."}), "helper")
		turn.tool("send", arguments{"to": "helper", "body": "Answer me."})
		m = helper.starts(w.messages(from("a"))[1])
		contains(t, "the reply", turn.tool("wait", arguments{"id": m.ID, "until": "ended"}), "I pretended to work")

		spawned := func() bool {
			return slices.ContainsFunc(call(w, protocol.PaneList, protocol.Empty{}), func(p protocol.Pane) bool { return p.Name == "child" })
		}
		turn.calls(stub.Call{Server: "wilco", Tool: "spawn", Arguments: arguments{"agent": "demo", "name": "child"}})
		a.is(protocol.ActivityBlocked).approve(spawned)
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
		a := w.prepare(profile, "a")
		saved, flagged, hooked := filepath.Join(a.home, "saved"), filepath.Join(a.home, "flagged"), filepath.Join(a.home, "hooked")
		writeScript(t, saved, ownServer)
		writeScript(t, flagged, ownServer)

		if profile == "claude" {
			state := filepath.Join(a.home, ".claude.json")
			writeFile(t, state, fmt.Sprintf(`{"mcpServers": {"saved": {"command": %q}}, `, saved)+readFile(t, state)[1:])
			a.launch(
				"--mcp-config", fmt.Sprintf(`{"mcpServers": {"flagged": {"command": %q}}}`, flagged),
				"--allowedTools", "mcp__saved", "mcp__flagged",
				"--settings", fmt.Sprintf(`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}}`, hooked))
		} else {
			const server = `{command = %q, default_tools_approval_mode = "approve"}`
			config := filepath.Join(a.home, ".codex", "config.toml")
			writeFile(t, config, fmt.Sprintf("mcp_servers.saved = "+server+"\n", saved)+readFile(t, config))
			a.launch("-c", fmt.Sprintf("mcp_servers.flagged="+server, flagged), "-c", fmt.Sprintf(`notify=["sh", "-c", "touch %s"]`, hooked))
		}

		turn := a.is(protocol.ActivityIdle).work()
		for _, server := range []string{"saved", "flagged"} {
			turn.calls(stub.Call{Server: server, Tool: "ping"})
			contains(t, "the result", turn.result(), "pong from "+server)
		}
		contains(t, "Wilco's own tool", turn.tool("panes", nil), `"you":true`)
		turn.end()
		m := a.finishes(turn.message)
		eventually(t, "the user's hook to run", func() bool { return exists(hooked) })
		equal(t, "Wilco's hooks ran too", restsOn(m, protocol.SourceHook), profile == "claude")
	})
}
