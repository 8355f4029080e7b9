package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/git"
	"wilco/server/internal/lazy"
)

func (a *app) worktree() *cobra.Command {
	add := &cobra.Command{
		Use:     "add BRANCH",
		Short:   "Print the folder of a branch's worktree, which is made if need be",
		Example: "  wilco worktree add login",
		Args:    operands("BRANCH"),
		RunE: request(a, protocol.WorktreeAdd, func(args []string) protocol.WorktreeParams {
			here, _ := os.Getwd() // If it is gone, the workspace will do.
			return protocol.WorktreeParams{Branch: args[0], Cwd: here, Env: os.Environ()}
		}, func(p *printer, w protocol.Worktree) { p.linef("%s", w.Path) }),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	remove := &cobra.Command{
		Use:     "remove BRANCH|FOLDER",
		Short:   "Remove a worktree that Wilco made, with its ignored files, unless it has uncommitted work or a pane",
		Example: "  wilco worktree remove login",
		Args:    operands("BRANCH or FOLDER"),
		RunE:    request(a, protocol.WorktreeRemove, byBranchOrFolder, (*printer).removed),
	}
	return family("worktree", "Make or remove a git worktree for agents", add, remove)
}

// byBranchOrFolder takes a plain word for a branch, unless it is the top of a worktree that Wilco made.
func byBranchOrFolder(args []string) protocol.RemoveWorktreeParams {
	ref := args[0]
	_, notTop := os.Stat(filepath.Join(ref, ".git"))
	if folder, err := filepath.Abs(ref); err == nil && (strings.HasPrefix(ref, ".") || ref != "" && notTop == nil && git.MadeFor(folder) != "") {
		ref = folder
	}
	return protocol.RemoveWorktreeParams{Worktree: ref}
}

func (p *printer) removed(w protocol.Worktree) {
	p.linef("Removed %s. The branch stays, and `wilco worktree add %s` makes its worktree again.", w.Path, shellWord(w.Branch))
}

func (a *app) offerRemoval(ctx context.Context, conn *client.Client, w protocol.Worktree) error {
	a.out.linef("Its worktree %s has no uncommitted work.", w.Path)
	if !a.canAsk() {
		a.out.linef("`wilco worktree remove %s` removes it, with its ignored files.", shellWord(w.Path))
		return nil
	}
	if !a.agrees("Remove it, with its ignored files, such as .env? The branch " + w.Branch + " stays.") {
		return nil
	}
	removed, err := client.Call(ctx, conn, protocol.WorktreeRemove, protocol.RemoveWorktreeParams{Worktree: w.Path})
	if err != nil {
		return err
	}
	return show(a, removed, (*printer).removed)
}

var plainWord = lazy.Regexp(`^[\pL\pN_./=:@,+-]+$`)

// shellWord quotes text for a command that a person may paste.
func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
