// Package sandbox runs real agent CLIs where they can do no harm: pinned
// copies, a scratch home, a made-up key, and no network but loopback.
//
// It is for tests only, and must not know Wilco.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
	Claude   = Agent{"claude", "@anthropic-ai/claude-code", "2.1.358"}
	Codex    = Agent{"codex", "@openai/codex", "0.177.4"}
	Gemini   = Agent{"gemini", "@google/gemini-cli", "0.72.0"}
	OpenCode = Agent{"opencode", "opencode-ai", "1.19.5"}
	Qwen     = Agent{"qwen", "@qwen-code/qwen-code", "0.24.4"}
	Copilot  = Agent{"copilot", "@github/copilot", "1.0.102"}
	Pi       = Agent{"pi", "@earendil-works/pi-coding-agent", "1.11.0"}
	Kilo     = Agent{"kilo", "@kilocode/cli", "7.7.7"}

	// Agents are those that can share an environment, and that most tests run.
	Agents = []Agent{Claude, Codex}
	All    = []Agent{Claude, Codex, Gemini, OpenCode, Qwen, Copilot, Pi, Kilo}
)

// Lookup finds pinned agents by name. "all" names every one.
func Lookup(names ...string) ([]Agent, error) {
	var known []string
	byName := map[string][]Agent{"all": All}
	for _, a := range All {
		known, byName[a.Name] = append(known, a.Name), []Agent{a}
	}
	var found []Agent
	for _, name := range names {
		named, ok := byName[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			return nil, fmt.Errorf("there is no agent %q; choose from %s", name, strings.Join(known, ", "))
		}
		found = append(found, named...)
	}
	return found, nil
}

func orUsual(agents []Agent) []Agent {
	if len(agents) == 0 {
		return Agents
	}
	return agents
}

// keyTail ends every made-up key. Claude Code approves a key by its last 20 characters.
const keyTail = "00000000000000000000"

// Env is the whole environment in which the given agents, or else [Agents], are found
// and reach the stub at url. Their key names model, so that the stub can tell panes apart.
// Outside the sandbox it refuses, because the agents call their vendors by default.
func Env(home, url, model string, agents ...Agent) ([]string, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	env := []string{"HOME=" + home, "LANG=C.UTF-8", "SHELL=/bin/bash", "XDG_RUNTIME_DIR=" + runtimeDir}
	var path []string
	for _, a := range orUsual(agents) {
		// Without this, a missing copy would leave the name to the machine's own.
		if _, err := os.Stat(filepath.Join(a.bin(), a.Name)); err != nil {
			return nil, fmt.Errorf("%s %s is not installed: %w", a.Name, a.Version, err)
		}
		path = append(path, a.bin())
		if recipes[a.Name].newNode {
			path = append(path, nodeBin())
		}
		env = append(env, recipes[a.Name].env(url, model+"."+keyTail)...)
	}
	return append(env, "PATH="+strings.Join(append(path, os.Getenv("PATH")), string(filepath.ListSeparator))), nil
}

// Seed prepares home so that the given agents, or else [Agents], boot straight
// to their composer in project, and ask the model at url.
func Seed(home, project, url string, agents ...Agent) error {
	for _, a := range orUsual(agents) {
		for name, content := range recipes[a.Name].files(project, url) {
			path := filepath.Join(home, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return err
			}
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}
