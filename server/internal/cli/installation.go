package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/lazy"
)

// standing is how an installed agent compares with the one that its profile was tested on.
type standing string

const (
	missing  standing = "not installed"
	tested   standing = "tested"
	newer    standing = "newer"
	older    standing = "older"
	untested standing = "untested"
	// unknown is for a program that gave no version, or a profile that has no way to ask.
	unknown standing = "unknown"
)

// installation is an agent as this machine has it.
type installation struct {
	Name     string   `json:"name"`
	Standing standing `json:"standing"`
	Path     string   `json:"path,omitempty"`
	Version  string   `json:"version,omitempty"`
	Tested   string   `json:"tested,omitempty"`
	// Profile is the person's own file for this agent.
	Profile string            `json:"profile,omitempty"`
	Sources []protocol.Source `json:"sources"`
	Notes   []string          `json:"notes"`
}

// versionTimeout allows for several Node programs that start at once from a cold disk.
const versionTimeout = 30 * time.Second

var versionPattern = lazy.Regexp(`\d+(\.\d+)+`)

func inspect(ctx context.Context, profile *agent.Profile) installation {
	env := os.Environ()
	found := installation{
		Name: profile.Name, Standing: unknown, Tested: profile.Tested, Profile: profile.File,
		Sources: append([]protocol.Source{}, profile.Sources(env)...), Notes: []string{},
	}
	if argv := profile.VersionCommand(env); argv != nil {
		var err error
		switch found.Path, found.Version, err = askVersion(ctx, argv); {
		case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist):
			found.Standing = missing
			return found
		case err != nil:
			found.Notes = append(found.Notes, fmt.Sprintf("`%s` %v.", strings.Join(argv, " "), err))
		default:
			found.Standing = compareVersions(found.Version, profile.Tested)
		}
	}
	if found.Standing == newer || found.Standing == older {
		found.Notes = append(found.Notes, "If a state looks wrong, `wilco record` saves the screen for a report.")
	}
	if setup, needed := profile.Setup(env); needed && !setup.Done() {
		found.Notes = append(found.Notes, fmt.Sprintf("`wilco setup %s` adds %s.", profile.Name, setup.Adds))
	}
	return found
}

func askVersion(ctx context.Context, argv []string) (path, version string, err error) {
	if path, err = exec.LookPath(argv[0]); err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, argv[1:]...)
	cmd.WaitDelay = time.Second // An update check may stay behind, with the pipe open.
	output, err := cmd.Output()
	switch version = string(versionPattern().Find(output)); {
	case ctx.Err() != nil && version == "":
		return path, "", fmt.Errorf("did not answer in %v", versionTimeout)
	case err != nil && ctx.Err() == nil && !errors.Is(err, exec.ErrWaitDelay):
		return path, "", fmt.Errorf("failed: %v", causeOf(err)) //nolint:errorlint // A missing interpreter is not a missing agent.
	case version == "":
		return path, "", errors.New("printed no version")
	}
	return path, version, nil
}

func compareVersions(installed, reference string) standing {
	if reference == "" {
		return untested
	}
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.Atoi(part)
			parts = append(parts, n)
		}
		return parts
	}
	return [...]standing{older, tested, newer}[1+slices.Compare(numbers(installed), numbers(reference))]
}

func (p *printer) installations(agents []installation) {
	tones := map[standing]tone{missing: faint, tested: green, newer: yellow, older: yellow, unknown: yellow}
	var rows [][]span
	for _, a := range agents {
		rows = append(rows, []span{
			bold.of(a.Name), plain.of(cmp.Or(a.Version, "-")), plain.of(cmp.Or(a.Tested, "-")),
			tones[a.Standing].of(string(a.Standing)), plain.of(sourceList(a.Sources)),
		})
	}
	p.table([]string{"AGENT", "VERSION", "TESTED", "STANDING", "EVIDENCE"}, rows)
	for _, a := range agents {
		if a.Profile != "" {
			p.line(bold.of(a.Name+":"), plain.of("uses "+a.Profile))
		}
		for _, note := range a.Notes {
			p.line(bold.of(a.Name+":"), plain.of(note))
		}
	}
}
