package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"wilco/server/internal/paths"
)

// A desk is a folder with a repository in it, named shop.
type desk struct {
	*testing.T
	Git
	dir string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	dir := paths.Resolve(t.TempDir())
	d := desk{t, Git{Env: []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}}, dir}
	d.sh(`printf '[user]\nname=n\nemail=n@example.com\n' > .gitconfig
		git init -q -b main shop; cd shop; mkdir src; echo one > src/a; echo '*.env' > .gitignore; git add .; git commit -qm first`)
	return d
}

func (d desk) sh(script string) string {
	d.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = d.dir, d.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (d desk) prints(script, want string) {
	d.Helper()
	if got := d.sh(script); got != want {
		d.Errorf("%s printed %q, want %q", script, got, want)
	}
}

func (d desk) open(folder string) *Repository {
	d.Helper()
	r, err := d.Open(d.Context(), filepath.Join(d.dir, folder))
	if err != nil {
		d.Fatal(err)
	}
	return r
}

// adds checks the folder that a branch gets, as seen from another.
func (d desk) adds(from, branch, want string) Site {
	d.Helper()
	r := d.open(from)
	site, err := r.Add(d.Context(), branch)
	if got := r.FolderIn(site.Worktree); err != nil || got != filepath.Join(d.dir, want) {
		d.Fatalf("%s is at %s, %v; want %s", branch, got, err, want)
	}
	return site
}

func (d desk) refuses(err error, why string) {
	d.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		d.Errorf("got %v, want a refusal with %q", err, why)
	}
}

func TestWhereAWorktreeGoes(t *testing.T) {
	d := newDesk(t)
	d.sh(`mkdir shop/untracked shop-taken; git -C shop worktree add -q -b theirs ../elsewhere`)
	d.adds("shop/src", " fix/löhne ", "shop-fix-löhne/src")
	d.adds("shop/untracked", "fix/löhne", "shop-fix-löhne")
	d.adds("shop", "fix-löhne", "shop-fix-löhne-2")
	d.adds("shop", "taken", "shop-taken-2")
	d.adds("shop", "theirs", "elsewhere")
	d.adds("elsewhere", "main", "shop")
	d.adds("elsewhere", "a$(b)'", "shop-a--b--")
	d.sh(`rm -r shop-taken-2`)
	d.adds("shop", "taken", "shop-taken-2")
	d.prints(`cat shop-taken-2/src/a`, "one")
}

func TestWhereABranchStarts(t *testing.T) {
	d := newDesk(t)
	d.sh(`cd shop; git branch local; git commit -q --allow-empty -m second; git branch below/new
		for remote in origin fork; do git remote add $remote /nowhere; git update-ref refs/remotes/$remote/both local; done
		git update-ref refs/remotes/origin/pushed local; git update-ref refs/remotes/origin/new/below local`)
	for branch, want := range map[string]string{"local": "first", "pushed": "first origin/pushed", "new": "second"} {
		d.adds("shop", branch, "shop-"+branch)
		d.prints(`git -C shop for-each-ref --format='%(subject) %(upstream:short)' refs/heads/`+branch, want)
	}
	const bad = "cannot be a branch's name"
	for branch, why := range map[string]string{
		"both": "Several remotes", "origin/pushed": "is a remote branch", "below": "git failed",
		"--force": bad, "two words": bad, "@": bad, "@{-1}": bad, "HEAD": bad, "../up": bad, "": bad,
	} {
		_, err := d.open("shop").Add(t.Context(), branch)
		d.refuses(err, why)
	}
	d.sh(`git init -q empty`)
	_, err := d.open("empty").Add(t.Context(), "x")
	d.refuses(err, "no commit yet")
	d.prints(`ls`, "empty shop shop-local shop-new shop-pushed")
}

func TestTheMainCheckoutOfEachLayout(t *testing.T) {
	d := newDesk(t)
	d.sh(`git clone -q --bare shop bare.git; git clone -q --bare shop hub/.bare; echo 'gitdir: ./.bare' > hub/.git
		git -C shop -c protocol.file.allow=always submodule -q add ../bare.git lib`)
	for main, linked := range map[string]string{"shop": "shop-x", "bare.git": "bare-x", "hub": "hub-x", "shop/lib": "shop/lib-x"} {
		d.adds(main, "x", linked)
		if got, ok := MainOf(filepath.Join(d.dir, linked, "src")); !ok || got != filepath.Join(d.dir, main) {
			t.Errorf("%s belongs to %q", linked, got)
		}
		if got, ok := MainOf(filepath.Join(d.dir, main)); ok {
			t.Errorf("%s counts as a worktree of %s", main, got)
		}
	}
}

func TestIncludedFiles(t *testing.T) {
	d := newDesk(t)
	d.sh(`cd shop; git checkout -qb tracks; echo theirs > a.env; git add -f a.env; git commit -qm tracked; git checkout -q main
		mkdir -m 700 keys; for name in a.env :b.env keys/ü.env left.env notes.txt; do echo mine > $name; done
		chmod 750 keys/ü.env; ln -s a.env link.env`)
	const patterns = "*.env\n# Not this one.\n!left.env\nnotes.txt\n"
	windows := strings.ReplaceAll(patterns, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for branch, text := range map[string]string{"plain": patterns, "marked": "\ufeff" + windows, "wide": wide} {
		if err := os.WriteFile(filepath.Join(d.dir, "shop", includeFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		d.adds("shop", branch, "shop-"+branch)
		d.prints(`cd shop-`+branch+`; git ls-files -z --others | tr '\0' ' '`, ":b.env a.env keys/ü.env link.env")
	}
	d.prints(`cd shop-wide; find keys -perm 700 -o -perm 750; readlink link.env`, "keys keys/ü.env a.env")

	d.adds("shop-wide", "tracks", "shop-tracks")
	d.prints(`cat shop-tracks/a.env shop-tracks/:b.env; rm shop-tracks/:b.env`, "theirs mine")
	d.adds("shop", "tracks", "shop-tracks")
	d.prints(`ls shop-tracks`, "a.env keys link.env src")
}

func TestACopyStaysInItsWorktree(t *testing.T) {
	d := newDesk(t)
	d.sh(`mkdir outside; cd shop; git checkout -qb linked; ln -s ../outside keys; git add keys; git commit -qm link; git checkout -q main
		mkdir keys; touch keys/a.env; echo '*.env' > .worktreeinclude`)
	_, err := d.open("shop").Add(t.Context(), "linked")
	d.refuses(err, "cannot be copied")
	d.prints(`ls . outside; git -C shop branch --list linked`, ".: outside shop outside: linked")
}

func TestOnlyAPersonsWorktreeRunsTheRepositorysPrograms(t *testing.T) {
	d := newDesk(t)
	d.sh(`printf '#!/bin/sh\ntouch ~/ran-${0##*/}; cat\n' > program; chmod +x program; ln -s program filter; ln -s program monitor; ln -s program later
		cd shop; echo 'src/* filter=a=b
		.gitignore filter=c' > .gitattributes; git add .; git commit -qm filters; cp ../program .git/hooks/post-checkout
		git config filter.a=b.smudge ~/filter; git config filter.a=b.clean ~/filter; git config filter.a=b.required true
		git config -f .git/more filter.c.smudge ~/later; git config 'includeIf.onbranch:by-*.path' more; git config core.fsmonitor ~/monitor`)
	wary := d
	wary.Wary = true
	site := wary.adds("shop", "by-pane", "shop-by-pane")
	d.prints(`cat shop-by-pane/src/a; touch -t 200001010000 shop-by-pane/src/a`, "one")
	if r := wary.open("shop"); r.Spare(t.Context(), site.Worktree) != nil || r.Remove(t.Context(), site.Worktree) != nil {
		t.Error("the worktree was not removed")
	}
	d.prints(`echo ran-*`, "ran-*")
	d.adds("shop", "by-person", "shop-by-person")
	d.prints(`echo ran-*`, "ran-filter ran-later ran-monitor ran-post-checkout")
}

func TestAFailedHookLeavesNothing(t *testing.T) {
	d := newDesk(t)
	d.sh(`printf '#!/bin/sh\necho no luck >&2; exit 1' > shop/.git/hooks/post-checkout; chmod +x shop/.git/hooks/post-checkout`)
	_, err := d.open("shop").Add(t.Context(), "x")
	d.refuses(err, "no luck")
	d.prints(`ls; git -C shop branch`, "shop * main")
}

func TestWhatKeepsAWorktree(t *testing.T) {
	d := newDesk(t)
	d.adds("shop", "x", "shop-x")
	d.sh(`cd shop; git config status.showUntrackedFiles no; git worktree add -q ../theirs; cd ../shop-x; touch a.env; git commit -q --allow-empty -m kept`)
	spare := func(folder string) (Worktree, error) {
		w, err := d.open(folder).Here(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return w, d.open(folder).Spare(t.Context(), w)
	}
	for _, test := range []struct{ folder, do, undo, why string }{
		{"shop", ":", ":", "did not make it"},
		{"theirs", ":", ":", "did not make it"},
		{"shop-x", "echo two > src/a", "git checkout -q .", "uncommitted"},
		{"shop-x", "touch new", "rm new", "untracked"},
		{"shop-x", "git checkout -q --detach", "git checkout -q x", "no branch"},
		{"shop-x", "git worktree lock .", "git worktree unlock .", "locked"},
		{"shop-x", "git worktree add -q inner.env", "git worktree remove inner.env", "another worktree"},
	} {
		d.sh("cd " + test.folder + "; " + test.do)
		_, err := spare(test.folder)
		d.refuses(err, test.why)
		d.sh("cd " + test.folder + "; " + test.undo)
	}
	if w, err := spare("shop-x/src"); err != nil || d.open("shop").Remove(t.Context(), w) != nil {
		t.Fatalf("it was not removed: %v", err)
	}
	d.prints(`ls; git -C shop log -1 --format=%s x`, "shop theirs kept")
}
