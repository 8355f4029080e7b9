package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wilco/protocol"
)

// includeFile names the ignored files that a new worktree needs, in the syntax of .gitignore.
const includeFile = ".worktreeinclude"

// include copies those files from the main checkout or, where that is bare, from the one at hand.
func (r *Repository) include(ctx context.Context, worktree string) error {
	all, err := r.list(ctx)
	if err != nil {
		return err
	}
	source := r.main
	if all[0].bare {
		source = r.top
	}
	if !isRegular(filepath.Join(source, includeFile)) {
		return nil
	}
	names, err := r.included(ctx, source)
	if err == nil {
		err = copyAll(ctx, source, worktree, names)
	}
	if err != nil && ctx.Err() == nil {
		return protocol.Errorf(protocol.CodeWrongState, "The files that %s names cannot be copied: %v.", filepath.Join(source, includeFile), err)
	}
	return err
}

// included lists the files that both match and are ignored.
func (r *Repository) included(ctx context.Context, checkout string) ([]string, error) {
	patterns, err := asUTF8(filepath.Join(checkout, includeFile))
	if err != nil {
		return nil, err
	}
	defer os.Remove(patterns)
	matching, err := r.git.run(ctx, checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
	if err != nil {
		return nil, err
	}
	var input strings.Builder
	for _, name := range records(matching) {
		input.WriteString("./" + name + "\x00") // A name that starts with a colon would be a pattern.
	}
	ignored, err := orNone(r.git.feed(ctx, checkout, input.String(), "check-ignore", "-z", "--stdin"))
	return records(ignored), err
}

// asUTF8 writes a temporary copy of a text file, since git cannot read UTF-16.
func asUTF8(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	plain, err := os.CreateTemp("", "wilco-include-")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(plain, transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err = errors.Join(err, plain.Close()); err != nil {
		_ = os.Remove(plain.Name())
	}
	return plain.Name(), err
}

// copyAll follows no link out of either folder, and keeps what the branch has under the same name.
func copyAll(ctx context.Context, source, target string, names []string) error {
	from, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := copyOne(from, to, filepath.Clean(name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func copyOne(from, to *os.Root, name string) error {
	info, err := from.Lstat(name)
	if err != nil || info.IsDir() { // Git lists a repository within this one as a folder.
		return err
	}
	if err := copyFolder(from, to, filepath.Dir(name)); err != nil {
		return err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	}
	original, err := from.Open(name)
	if err != nil {
		return err
	}
	defer original.Close()
	copied, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, original)
	return errors.Join(err, copied.Chmod(info.Mode().Perm()), copied.Close())
}

// copyFolder makes a folder and those above it, each as private as its original.
func copyFolder(from, to *os.Root, name string) error {
	if _, err := to.Stat(name); !errors.Is(err, fs.ErrNotExist) || name == "." {
		return err
	}
	info, err := from.Stat(name)
	if err == nil {
		err = copyFolder(from, to, filepath.Dir(name))
	}
	if err != nil {
		return err
	}
	return to.Mkdir(name, info.Mode().Perm()|0o700)
}
