package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/paths"
)

// loadProfiles returns the good profiles, and what is wrong with the others.
func loadProfiles() (*agent.Set, []protocol.Problem) {
	home, err := paths.FindHome()
	if err != nil {
		return agent.Builtin(), []protocol.Problem{{Message: err.Error()}}
	}
	return agent.Load(home.Profiles())
}

// profileNamed warns of bad files, since one of them may be the profile that the person is working on.
func (a *app) profileNamed(name string) (*agent.Profile, error) {
	profiles, problems := loadProfiles()
	for _, problem := range problems {
		a.err.line(yellow.of("Left out:"), plain.of(placeOf(problem)), plain.of(problem.Message))
	}
	if profile, ok := profiles.Lookup(name); ok {
		return profile, nil
	}
	var names []string
	for _, profile := range profiles.All() {
		names = append(names, profile.Name)
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "There is no agent %q. The agents are: %s.", name, strings.Join(names, ", "))
}

func completeAgent(*cobra.Command, []string, string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	profiles, _ := loadProfiles()
	for _, profile := range profiles.All() {
		found = append(found, candidate(profile.Name, profile.Title))
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}
