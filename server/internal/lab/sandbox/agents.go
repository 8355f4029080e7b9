// Package sandbox runs real agent CLIs where they can do no harm: pinned
// copies, a scratch home, a made-up key, and no network but loopback.
//
// It is for tests only, and must not know Wilco.
package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Agent is a real CLI at the version that the tests hold Wilco to.
type Agent struct {
	// Name is both its program and its profile.
	Name    string
	Package string
	Version string
}

// The pinned agents.
var (
	Claude = Agent{"claude", "@anthropic-ai/claude-code", "2.1.358"}
	Codex  = Agent{"codex", "@openai/codex", "0.177.3"}
	Agents = []Agent{Claude, Codex}
)

// Lookup finds a pinned agent by name.
func Lookup(name string) (Agent, bool) {
	for _, a := range Agents {
		if a.Name == name {
			return a, true
		}
	}
	return Agent{}, false
}

const envTools = "WILCO_TOOLS"

// Tools is the folder that pinned test tools are installed under.
func Tools() string {
	if dir := os.Getenv(envTools); dir != "" {
		return dir
	}
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(cache, "wilco-dev")
}

func (a Agent) prefix() string { return filepath.Join(Tools(), a.Name+"-"+a.Version) }

func (a Agent) bin() string { return filepath.Join(a.prefix(), "node_modules", ".bin") }

// Install fetches, with npm, the pinned agents that are missing. That needs the network.
func Install() error {
	for _, a := range Agents {
		if err := a.install(); err != nil {
			return err
		}
	}
	return nil
}

func (a Agent) install() error {
	if err := os.MkdirAll(Tools(), 0o755); err != nil {
		return err
	}
	lock := flock.New(a.prefix() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(a.bin()); err == nil {
		return nil
	}
	// The rename comes last, so that an interrupted install never looks whole.
	partial := a.prefix() + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.RemoveAll(a.prefix())); err != nil {
		return err
	}
	npm := exec.Command("npm", "install", "--prefix", partial, "--no-audit", "--no-fund", "--no-save", a.Package+"@"+a.Version)
	if out, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("installing %s@%s: %w\n%s", a.Package, a.Version, err, out)
	}
	return os.Rename(partial, a.prefix())
}

// keyTail ends every made-up key. Claude Code approves a key by its last 20 characters.
const keyTail = "00000000000000000000"

// Seed prepares home so that every pinned agent boots straight to its
// composer in project, and asks the model at url.
func Seed(home, project, url string) error {
	claude, err := json.Marshal(map[string]any{
		"hasCompletedOnboarding":  true,
		"hasSeenAutoDefaultNudge": true,
		"customApiKeyResponses":   map[string]any{"approved": []string{keyTail}, "rejected": []string{}},
		"projects":                map[string]any{project: map[string]any{"hasTrustDialogAccepted": true}},
	})
	if err != nil {
		return err
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(home, ".claude"), 0o700),
		os.MkdirAll(filepath.Join(home, ".codex"), 0o700),
		os.WriteFile(filepath.Join(home, ".claude.json"), claude, 0o600),
		os.WriteFile(filepath.Join(home, ".claude", "settings.json"), []byte(claudeSettings), 0o600),
		os.WriteFile(filepath.Join(home, ".codex", "config.toml"), fmt.Appendf(nil, codexConfig, url+"/v1", project), 0o600),
	)
}

// claudeSettings make it ask before it acts. Its own default is to decide for itself.
const claudeSettings = `{"permissions": {"defaultMode": "default"}}`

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
[model_providers.stub]
name = "stub"
base_url = %q
wire_api = "responses"
env_key = "STUB_API_KEY"
[projects.%q]
trust_level = "trusted"
`

// Env is the whole environment in which the pinned agents are found and reach
// the stub at url. Their key names model, so that the stub can tell panes apart.
// Outside the sandbox it refuses, because the agents call their vendors by default.
func Env(home, url, model string) ([]string, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	path := os.Getenv("PATH")
	for _, a := range Agents {
		// Without this, a missing copy would leave the name to the machine's own.
		if _, err := os.Stat(filepath.Join(a.bin(), a.Name)); err != nil {
			return nil, fmt.Errorf("%s %s is not installed: %w", a.Name, a.Version, err)
		}
		path = a.bin() + string(filepath.ListSeparator) + path
	}
	key := model + "." + keyTail
	return []string{
		"HOME=" + home,
		"PATH=" + path,
		"LANG=C.UTF-8",
		"SHELL=/bin/bash",
		"STUB_API_KEY=" + key,
		"ANTHROPIC_API_KEY=" + key,
		"ANTHROPIC_BASE_URL=" + url,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_ERROR_REPORTING=1",
		"DISABLE_AUTOUPDATER=1",
	}, nil
}
