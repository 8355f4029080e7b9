package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/config"
	"wilco/server/internal/link"
	"wilco/server/internal/paths"
)

// Configuration is what the person's files say.
type Configuration struct {
	// Settings and Profiles are the last good ones, and Problems those of the files as they are.
	Settings config.Settings
	Profiles *agent.Set
	Problems []protocol.Problem
	// Terms are the machine's own; see [Configuration.TermsFor].
	Terms link.Terms
	// settingsRead is false while the defaults stand in for a file that has never been good.
	settingsRead bool
}

// ReadConfiguration reads the files as a new server would.
func ReadConfiguration(home paths.Home) Configuration {
	return Configuration{Settings: config.Default(), Profiles: agent.Builtin()}.reread(home)
}

func (c Configuration) reread(home paths.Home) Configuration {
	settings, problems := readSettings(home.Settings())
	if len(problems) > 0 {
		settings = c.Settings
	}
	profiles, badProfiles := c.Profiles.Reload(home.Profiles())
	return Configuration{settings, profiles, append(problems, badProfiles...), link.ReadTerms(home), c.settingsRead || len(problems) == 0}
}

func readSettings(path string) (config.Settings, []protocol.Problem) {
	data, err := os.ReadFile(path)
	settings, problems := config.Parse(data)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		problems = []protocol.Problem{{Message: fmt.Sprintf("cannot read the settings: %v", err)}}
	}
	for i := range problems {
		problems[i].File = path
	}
	return settings, problems
}
