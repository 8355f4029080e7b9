// Package git finds a folder's branch, and makes and removes worktrees.
//
// It must not know what a pane is.
package git

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"wilco/protocol"
	"wilco/pty"
)

// Git says how to run git.
type Git struct {
	// Env is the whole environment.
	Env []string
	// Wary keeps git from running any program that the repository names, as an agent may have written that name.
	Wary bool
}

// elsewhere has the variables that would point git at another repository, as they do inside a hook.
var elsewhere = []string{"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

var (
	waryFlags = []string{"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="}
	// Any fetch could run the repository's own transport or credential helper.
	waryEnv = []string{"GIT_ALLOW_PROTOCOL=", "GIT_LFS_SKIP_SMUDGE=1", "WILCO_NOTHING="}
)

// A failure is an exit of git with a code other than 0.
type failure struct {
	code int
	said string
}

func (f *failure) Error() string { return "git failed: " + f.said }

// Unwrap makes it a refusal, since the cause lies in the repository.
func (f *failure) Unwrap() error {
	return &protocol.Error{Code: protocol.CodeWrongState, Message: f.Error()}
}

// orNone is for the commands that exit with 1 when they find nothing.
func orNone(out string, err error) (string, error) {
	if f, ok := errors.AsType[*failure](err); ok && f.code == 1 {
		return "", nil
	}
	return out, err
}

func (g Git) run(ctx context.Context, dir string, args ...string) (string, error) {
	return g.feed(ctx, dir, "", args...)
}

// feed runs git with input, and returns its output less the last line end.
func (g Git) feed(ctx context.Context, dir, input string, args ...string) (string, error) {
	program, err := pty.LookPath("git", g.Env, "/")
	if err != nil {
		return "", protocol.Errorf(protocol.CodeSpawnFailed, "Worktrees need git, and there is none on PATH. Install it. If it is an agent that asks, then run `wilco server restart`.")
	}
	env := slices.DeleteFunc(slices.Clone(g.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(elsewhere, name)
	})
	if g.Wary {
		args, env = slices.Concat(waryFlags, args), append(env, waryEnv...)
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, append([]string{"-C", dir}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, strings.NewReader(input), &stdout, &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // It then removes its locks.
	cmd.WaitDelay = time.Second                                              // A hook may leave a process behind, with the pipes open.
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", cmp.Or[error](ctx.Err(), &failure{exit.ExitCode(), cmp.Or(lastWords(stderr.String()), exit.Error())})
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", err
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// lastWords puts the end of an output, which a hook can make long, on one line.
func lastWords(output string) string {
	const most = 60
	words := strings.Fields(output)
	return strings.Join(words[max(0, len(words)-most):], " ")
}

// act runs a command that could set off the filters or hooks in a checkout's settings.
func (g Git) act(ctx context.Context, checkout string, args ...string) (string, error) {
	if !g.Wary {
		return g.run(ctx, checkout, args...)
	}
	out, err := orNone(g.run(ctx, checkout, "config", "-z", "--show-scope", "--name-only", "--get-regexp", `^(filter|hook|lfs\.extension)\.`))
	if err != nil {
		return "", err
	}
	var off []string
	for setting := range slices.Chunk(records(out), 2) {
		if scope, key := setting[0], setting[1]; scope != "system" && scope != "global" {
			off = append(off, "--config-env="+key+"=WILCO_NOTHING") // Unlike -c, this takes a key that has "=" in it.
		}
	}
	return g.run(ctx, checkout, append(off, args...)...)
}

// records splits the output of -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
