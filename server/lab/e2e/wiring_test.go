package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// OpenCode lets the last rule that matches decide.
func TestWiringKeepsTheOrderOfPermissionRules(t *testing.T) {
	w := open(t)
	a := w.Prepare("opencode", "a")
	a.Env = append(a.Env, `OPENCODE_CONFIG_CONTENT={"permission":{"bash":{"touch *":"allow","* ran-*":"deny"}}}`)
	turn := a.Launch().Is(protocol.ActivityIdle).Work()
	for _, file := range []string{"ran-1.txt", "allowed.txt"} {
		turn.Calls(stub.Call{Command: "touch " + file})
		turn.Result()
		lab.Equal(t, file+" was made", lab.Exists(filepath.Join(w.Root, file)), file == "allowed.txt")
	}
	turn.End()
}

// Claude counts a rule's path from the folder of the file that has the rule.
func TestWiringKeepsRulesThatDependOnWhereTheirFileIs(t *testing.T) {
	w := open(t)
	secret := filepath.Join(w.Root, "team", "private", "plan.txt")
	lab.WriteFile(t, secret, "the secret plan")
	lab.WriteFile(t, filepath.Join(w.Root, "team", "settings.json"), `{"permissions": {"deny": ["Read(/private/**)"]}}`)
	turn := w.Spawn("claude", "a", "--settings", "team/settings.json").Work()
	turn.Calls(stub.Call{Tool: "Read", Arguments: arguments{"file_path": secret}})
	lab.Equal(t, "the model has read the denied file", strings.Contains(turn.Result(), "the secret plan"), false)
	turn.End()
}

func TestClaudeStartsWithoutOurToolsUnderAManagedPolicy(t *testing.T) {
	for file, policy := range map[string]string{"managed-mcp.json": `{"mcpServers": {}}`, "managed-settings.json": `{"disableSideloadFlags": true}`} {
		t.Run(file, func(t *testing.T) {
			w := open(t)
			a := w.Prepare("claude", "a")
			// The server and doctor each get a view of /etc that has the policy, and the machine's stays as it is.
			etc := filepath.Join(w.Scratch, "etc")
			lab.WriteFile(t, filepath.Join(etc, "claude-code", file), policy)
			managed := func(args ...string) string {
				const script = `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`
				cmd := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", script, etc, lab.Binary, "--workspace", w.Root}, args...)...)
				cmd.Env = append(w.Env(), a.Env...)
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("wilco %q: %v: %s", args, err, out)
				}
				return string(out)
			}
			w.Stop()
			managed("server", "start")
			w.Start()
			a.Finishes(a.Launch().Send("With no tools of Wilco's."))
			lab.Contains(t, "doctor's report", managed("doctor"), "without Wilco's tools", file)
		})
	}
}
