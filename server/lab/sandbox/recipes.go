package sandbox

import (
	"fmt"
	"strings"
)

// A recipe boots one agent offline, with no dialog, and has it ask before it runs a command.
type recipe struct {
	// files are by their path under the home folder.
	files func(project, url string) map[string]string
	env   func(url, key string) []string
	// newNode marks an agent that needs a later Node than this repository does.
	newNode bool
}

// sharedCache, in the sandbox's own /tmp, saves an agent from unpacking and compiling itself in every new home.
const sharedCache = "/tmp/cache"

var recipes = map[string]recipe{
	Claude.Name: {
		files: func(project, _ string) map[string]string {
			return map[string]string{
				".claude.json":          fmt.Sprintf(claudeState, keyTail, project),
				".claude/settings.json": `{"permissions": {"defaultMode": "default"}}`,
			}
		},
		env: func(url, key string) []string {
			return []string{
				"ANTHROPIC_API_KEY=" + key, "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
				"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
			}
		},
	},
	Codex.Name: {
		files: func(project, url string) map[string]string {
			return map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, url+"/v1", project)}
		},
		env: func(_, key string) []string { return []string{"STUB_API_KEY=" + key} },
	},
	Gemini.Name: {
		files: func(_, _ string) map[string]string {
			return map[string]string{".gemini/settings.json": `{` + quietly + `, "security": {"auth": {"selectedType": "gemini-api-key"}}}`}
		},
		env: func(url, key string) []string {
			return []string{
				"GEMINI_API_KEY=" + key, "GOOGLE_GEMINI_BASE_URL=" + url,
				"GEMINI_MODEL=gemini-2.5-flash", "GEMINI_CLI_TRUST_WORKSPACE=true",
			}
		},
	},
	OpenCode.Name: likeOpenCode(OpenCode.Name),
	Kilo.Name:     likeOpenCode(Kilo.Name, "KILO_TELEMETRY_LEVEL=off", "KILO_DISABLE_SESSION_INGEST=1", "KILO_DISABLE_PRESENCE=1"),
	Pi.Name: {
		newNode: true,
		files: func(_, url string) map[string]string {
			return map[string]string{
				".pi/agent/settings.json":        `{"defaultProvider": "stub", "defaultModel": "stub-model"}`,
				".pi/agent/models.json":          fmt.Sprintf(piModels, url+"/v1"),
				".pi/agent/extensions/asking.js": piAsking,
			}
		},
		env: func(_, key string) []string {
			return []string{"STUB_API_KEY=" + key, "PI_OFFLINE=1", "NODE_COMPILE_CACHE=" + sharedCache}
		},
	},
	Qwen.Name: {
		newNode: true,
		files: func(_, _ string) map[string]string {
			return map[string]string{".qwen/settings.json": `{` + quietly + `, ` + qwenSettings + `}`}
		},
		env: func(url, key string) []string {
			return []string{"OPENAI_API_KEY=" + key, "OPENAI_BASE_URL=" + url + "/v1", "OPENAI_MODEL=stub", "NODE_COMPILE_CACHE=" + sharedCache}
		},
	},
	Copilot.Name: {
		files: func(project, _ string) map[string]string {
			return map[string]string{".copilot/config.json": fmt.Sprintf(`{"trustedFolders": [%q]}`, project)}
		},
		env: func(url, key string) []string {
			return []string{
				"COPILOT_PROVIDER_API_KEY=" + key, "COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
				"COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "XDG_CACHE_HOME=" + sharedCache,
			}
		},
	},
}

// likeOpenCode is the recipe for OpenCode, or for a fork that has put its own name in every place.
func likeOpenCode(name string, more ...string) recipe {
	return recipe{
		files: func(_, url string) map[string]string {
			return map[string]string{fmt.Sprintf(".config/%s/%[1]s.json", name): fmt.Sprintf(openCodeConfig, url+"/v1")}
		},
		env: func(_, key string) []string {
			env := append([]string{"STUB_API_KEY=" + key, "npm_config_offline=true"}, more...)
			for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"} {
				env = append(env, strings.ToUpper(name)+"_DISABLE_"+feature+"=1")
			}
			return env
		},
	}
}

const claudeState = `{
  "hasCompletedOnboarding": true,
  "hasSeenAutoDefaultNudge": true,
  "customApiKeyResponses": {"approved": [%q], "rejected": []},
  "projects": {%q: {"hasTrustDialogAccepted": true}}
}`

// With the tui table Codex has nothing to write to the file, so a test can tell that nothing else did.
const codexConfig = `model = "stub-model"
model_provider = "stub"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
daemon_updates = false
plugins = false
apps = false
[tui]
screen_reader_detection_done = true
show_tooltips = false
[model_providers.stub]
name = "stub"
base_url = %q
wire_api = "responses"
env_key = "STUB_API_KEY"
[projects.%q]
trust_level = "trusted"
`

// quietly is the part of Gemini's and Qwen's settings that stops them calling their vendors.
const quietly = `"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}`

// The helper that keeps notes costs seconds of processor time after every turn.
const qwenSettings = `"security": {"auth": {"selectedType": "openai"}},
  "tools": {"approvalMode": "default", "useRipgrep": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false}`

const openCodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false,
  "share": "disabled",
  "model": "stub/stub",
  "enabled_providers": ["stub"],
  "permission": {"bash": "ask"},
  "provider": {"stub": {
    "npm": "@ai-sdk/openai-compatible",
    "name": "Stub",
    "options": {"baseURL": %q, "apiKey": "{env:STUB_API_KEY}"},
    "models": {"stub": {"name": "stub"}}
  }}
}`

const piModels = `{"providers": {"stub": {
  "baseUrl": %q, "api": "openai-completions", "apiKey": "$STUB_API_KEY", "models": [{"id": "stub-model"}]
}}}`

// Pi itself never asks. This is the kind of extension that a person adds for that.
const piAsking = `export default (pi) => {
  pi.registerFlag("unasked", { type: "boolean", description: "Run any command" })
  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    if (toolName !== "bash" || pi.getFlag("unasked") || await ui.confirm("Run this command?", input.command)) return
    return { block: true, reason: "The person said no" }
  })
  pi.registerTool({
    name: "ask_user_question", label: "Ask", description: "Ask the person", parameters: { type: "object", properties: {} },
    async execute(_id, { questions }, signal, _update, { ui }) {
      const answers = []
      for (const { question, options } of questions) answers.push(await ui.select(question, options.map(({ label }) => label), { signal }))
      return { content: [{ type: "text", text: answers.join(", ") }], details: {} }
    },
  })
}`
