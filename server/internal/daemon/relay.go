package daemon

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wilco/server/internal/core"
	"wilco/server/internal/link"
	"wilco/server/internal/paths"
)

// TermsFor returns those on which one workspace is on the relay.
func (c Configuration) TermsFor(root string) link.Terms {
	terms := c.Terms
	switch terms.Heartbeat = c.Settings.Link.Heartbeat.Duration; {
	case terms.Off != "":
	case !c.settingsRead:
		return link.Terms{Off: "config.toml has a mistake, and may be meant to keep this workspace off the relay"}
	case slices.ContainsFunc(c.Settings.Link.LocalOnly, func(folder string) bool { return within(root, folder) }):
		return link.Terms{Off: "link.local_only keeps this workspace off the relay"}
	}
	return terms
}

// within ignores case, as some disks do: the worse mistake is to put a workspace on the relay.
func within(root, folder string) bool {
	if rest, ok := strings.CutPrefix(folder, "~"); ok {
		home, _ := os.UserHomeDir()
		folder = home + rest
	}
	folder = strings.TrimSuffix(paths.Resolve(filepath.Clean(folder)), "/")
	return strings.HasPrefix(core.Fold(root+"/"), core.Fold(folder+"/"))
}
