package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/config"
	"wilco/server/internal/paths"
)

// Configuration is what the person's files say.
type Configuration struct {
	// Settings and Profiles are the last good ones, and Problems those of the files as they are.
	Settings config.Settings
	Profiles *agent.Set
	Problems []protocol.Problem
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
	profiles, err := c.Profiles.Reload(home.Profiles())
	return Configuration{settings, profiles, append(problems, profileProblems(err)...)}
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

var placedError = regexp.MustCompile(`^(.+?\.(?i:toml)):(\d+): (.*)`)

// profileProblems takes apart the error of [agent.Set.Reload], so that an editor can mark each line.
func profileProblems(err error) (problems []protocol.Problem) {
	if err == nil {
		return nil
	}
	for text := range strings.SplitSeq(err.Error(), "\n") {
		problem := protocol.Problem{Message: text}
		if parts := placedError.FindStringSubmatch(text); parts != nil {
			problem.File, problem.Message = parts[1], parts[3]
			problem.Line, _ = strconv.Atoi(parts[2])
		}
		problems = append(problems, problem)
	}
	return problems
}
