package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// OpenCode lets the last rule that matches decide.
func TestWiringKeepsTheOrderOfPermissionRules(t *testing.T) {
	w := open(t)
	a := w.prepare("opencode", "a")
	a.env = append(a.env, `OPENCODE_CONFIG_CONTENT={"permission":{"bash":{"touch *":"allow","* ran-*":"deny"}}}`)
	turn := a.launch().is(protocol.ActivityIdle).work()
	for _, file := range []string{"ran-1.txt", "allowed.txt"} {
		turn.calls(stub.Call{Command: "touch " + file})
		turn.result()
		equal(t, file+" was made", exists(filepath.Join(w.Root, file)), file == "allowed.txt")
	}
	turn.end()
}

// Claude counts a rule's path from the folder of the file that has the rule.
func TestWiringKeepsRulesThatDependOnWhereTheirFileIs(t *testing.T) {
	w := open(t)
	secret := filepath.Join(w.Root, "team", "private", "plan.txt")
	writeFile(t, secret, "the secret plan")
	writeFile(t, filepath.Join(w.Root, "team", "settings.json"), `{"permissions": {"deny": ["Read(/private/**)"]}}`)
	turn := w.spawn("claude", "a", "--settings", "team/settings.json").work()
	turn.calls(stub.Call{Tool: "Read", Arguments: arguments{"file_path": secret}})
	equal(t, "the model has read the denied file", strings.Contains(turn.result(), "the secret plan"), false)
	turn.end()
}

func TestClaudeStartsWithoutOurToolsUnderAManagedPolicy(t *testing.T) {
	for file, policy := range map[string]string{"managed-mcp.json": `{"mcpServers": {}}`, "managed-settings.json": `{"disableSideloadFlags": true}`} {
		t.Run(file, func(t *testing.T) {
			w := open(t)
			a := w.prepare("claude", "a")
			// The server and doctor each get a view of /etc that has the policy, and the machine's stays as it is.
			etc := filepath.Join(w.dir, "etc")
			writeFile(t, filepath.Join(etc, "claude-code", file), policy)
			managed := func(args ...string) string {
				const script = `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`
				cmd := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", script, etc, binary, "--workspace", w.Root}, args...)...)
				cmd.Env = append(w.env(), a.env...)
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("wilco %q: %v: %s", args, err, out)
				}
				return string(out)
			}
			w.stop()
			managed("server", "start")
			w.start()
			a.finishes(a.launch().send("With no tools of Wilco's."))
			contains(t, "doctor's report", managed("doctor"), "without Wilco's tools", file)
		})
	}
}
