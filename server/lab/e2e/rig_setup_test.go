package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// variable returns the value that the agent would be started with.
func (a *agent) variable(name string) string {
	for _, entry := range slices.Backward(a.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// wrap puts a script in front of the agent's program, as a person does to pick an account. It does not exec.
func (a *agent) wrap(before string) {
	a.t.Helper()
	bin, path := filepath.Join(a.home, "bin"), a.variable("PATH")
	must(a.t, os.Mkdir(bin, 0o700))
	writeScript(a.t, filepath.Join(bin, a.profile), before+"\nPATH='"+path+"'\n"+a.profile+` "$@"`+"\nexit $?")
	a.env = append(slices.Clip(a.env), "PATH="+bin+":"+path)
}

// edit replaces text in a file below the agent's home.
func (a *agent) edit(file, old, with string) {
	a.t.Helper()
	path := filepath.Join(a.home, file)
	text := readFile(a.t, path)
	contains(a.t, file, text, old)
	writeFile(a.t, path, strings.Replace(text, old, with, 1))
}

// makeRepository turns the workspace into one, with a commit.
func (w *window) makeRepository() {
	w.t.Helper()
	git := exec.Command("sh", "-c", "git init -q . && git -c user.name=n -c user.email=n@example.com commit -q --allow-empty -m first")
	git.Dir, git.Env = w.Root, []string{"PATH=/usr/bin:/bin", "HOME=" + w.dir}
	if out, err := git.CombinedOutput(); err != nil {
		w.t.Fatalf("git: %v: %s", err, out)
	}
}

// submits is enters for any agent: some take an Enter that closely follows a paste for a line break.
func (a *agent) submits(line string) {
	a.t.Helper()
	a.press(paste(line))
	a.until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
	throughout(a.t, aWhile/2, "the line is unsent", func() bool { return a.pane().Draft })
	a.press(enter)
	a.until("to have taken the line", func(p protocol.Pane) bool { return !p.Draft })
}

// requestWith waits for the turn request in which the model newly hears text.
func (a *agent) requestWith(text string) stub.Request {
	a.t.Helper()
	a.promptWith(text)
	requests := a.model.Requests()
	return requests[slices.IndexFunc(requests, func(r stub.Request) bool { return r.Turn && strings.Contains(r.Text(), text) })]
}

// permitted has the model run a command, lets it as the person if the agent asks, and returns its output.
func (u *turn) permitted(command string) string {
	a := u.a
	a.t.Helper()
	asked := len(a.model.Requests())
	u.calls(stub.Call{Command: command})
	answered := func() bool {
		return slices.ContainsFunc(a.model.Requests()[asked:], func(r stub.Request) bool { return r.Turn && len(r.Results) > 0 })
	}
	eventually(a.t, "a result or a prompt", func() bool { return answered() || a.pane().Activity == protocol.ActivityBlocked })
	if !answered() {
		throughout(a.t, aWhile, "the command waits", func() bool { return !answered() })
		a.press(enter)
	}
	return u.result()
}
