package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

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

// Newest is the agent at the latest version that npm has. That needs the network.
func (a Agent) Newest() (Agent, error) {
	out, err := exec.Command("npm", "view", a.Package, "version").Output()
	if err != nil {
		return a, fmt.Errorf("asking npm for the newest %s: %w", a.Package, err)
	}
	a.Version = strings.TrimSpace(string(out))
	return a, nil
}

// Install fetches those that are missing of the given agents, or else of [Agents]. That needs the network.
func Install(agents ...Agent) error {
	for _, a := range orUsual(agents) {
		if recipes[a.Name].newNode {
			if err := installNode(); err != nil {
				return fmt.Errorf("%s needs Node %d: %w", a.Name, nodeMajor, err)
			}
		}
		if err := a.install(); err != nil {
			return err
		}
	}
	return nil
}

func (a Agent) install() error {
	return unlessPresent(a.prefix(), a.bin(), func() error {
		// The rename comes last, so that an interrupted install never looks whole.
		partial := a.prefix() + ".partial"
		if err := os.RemoveAll(partial); err != nil {
			return err
		}
		npm := exec.Command("npm", "install", "--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund", "--no-save", a.Package+"@"+a.Version)
		if out, err := npm.CombinedOutput(); err != nil {
			return fmt.Errorf("installing %s@%s: %w\n%s", a.Package, a.Version, err, out)
		}
		if err := a.runInstallScript(npm.Path, partial); err != nil {
			return fmt.Errorf("running the install script of %s@%s: %w", a.Package, a.Version, err)
		}
		return os.Rename(partial, a.prefix())
	})
}

// runInstallScript does so in the sandbox, because the script may start the agent. OpenCode's does.
func (a Agent) runInstallScript(npm, prefix string) error {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	status, err := Run([]string{"HOME=" + home, "TMPDIR=" + home},
		[]string{npm, "rebuild", "--prefix", prefix, "--offline", "--loglevel=error", a.Package})
	if err == nil && status != 0 {
		err = fmt.Errorf("npm exited with status %d", status)
	}
	return err
}

// The Node for agents that need a later one than the machine's.
const (
	nodeMajor   = 22
	nodeVersion = "22.22.3"
)

func nodePrefix() string { return filepath.Join(Tools(), "nodejs-"+nodeVersion) }

func nodeBin() string { return filepath.Join(nodePrefix(), "bin") }

func installNode() error {
	var major int
	out, _ := exec.Command("node", "--version").Output()
	if _, err := fmt.Sscanf(string(out), "v%d.", &major); err == nil && major >= nodeMajor {
		return nil
	}
	return unlessPresent(nodePrefix(), filepath.Join(nodeBin(), "node"), func() error {
		create := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", nodePrefix(),
			"--override-channels", "--channel", "conda-forge", "nodejs="+nodeVersion)
		if out, err := create.CombinedOutput(); err != nil {
			return errors.Join(fmt.Errorf("installing it with micromamba: %w\n%s", err, out), os.RemoveAll(nodePrefix()))
		}
		return nil
	})
}

// unlessPresent installs into an empty prefix, one process at a time, unless proof exists.
func unlessPresent(prefix, proof string, install func() error) error {
	if err := os.MkdirAll(Tools(), 0o755); err != nil {
		return err
	}
	lock := flock.New(prefix + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(proof); err == nil {
		return nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	return install()
}
