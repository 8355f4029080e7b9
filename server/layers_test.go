// Package server holds the tests of the module's shape. Its code is under cmd and internal.
package server

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top. Each may import only those on later lines.
var layers = []string{
	"server/cmd/wilco",
	"server/internal/cli",
	"server/internal/mcp",
	"server/internal/demo server/internal/team",
	"server/internal/daemon",
	"server/internal/link",
	"server/internal/client server/internal/relay",
	"server/internal/rpc",
	"server/internal/hub",
	"server/internal/notify server/internal/session server/internal/store",
	"server/internal/holder",
	"server/internal/attach",
	"server/internal/terminal server/internal/agent",
	"server/internal/core/engine",
	"server/internal/core/remote server/internal/core/tasks server/internal/core/typist",
	"server/internal/core/mailbox",
	"server/internal/core/evidence server/internal/core/prompt server/internal/core/search",
	"server/internal/core",
	"server/internal/git",
	"server/internal/config server/internal/paths server/internal/stdio server/internal/watch server/internal/wire",
	"server/internal/lazy server/internal/sampling server/internal/wake",
	"pty",
	"pty/keys",
	"pty/cast pty/screen",
	"protocol",
}

// tools may import any layer, and no layer may import them.
var tools = []string{"protocol/gen", "server/lab"}

// The rig and its suites judge from outside, and may not import the server's core.
var core = []string{"server/internal/hub", "server/internal/queue", "server/internal/classify", "server/internal/store", "server/internal/rpc"}

// pure packages are those that the core imports. It has a stricter test of its own.
var (
	pure    = []string{"protocol", "server/internal/config"}
	effects = []string{"os", "net", "syscall", "sync", "database", "crypto/rand", "math/rand", "golang.org/x/sys"}
)

func within(pkg string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
}

func depth(pkg string) int {
	return slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), pkg) })
}

func TestImportsRunDownward(t *testing.T) {
	const module = "wilco/"
	list := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`,
		module+"protocol/...", module+"pty/...", module+"server/...")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}

	missing := strings.Fields(strings.Join(layers, " "))
	for line := range strings.Lines(string(out)) {
		imports := strings.Fields(line)
		pkg := strings.TrimPrefix(imports[0], module)
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == pkg })
		if within(pkg, tools) {
			continue
		}
		if depth(pkg) < 0 {
			t.Errorf("%s has no place among the layers", pkg)
		}
		for _, imported := range imports[1:] {
			if ours, ok := strings.CutPrefix(imported, module); ok && depth(ours) <= depth(pkg) {
				t.Errorf("%s imports %s, which is not below it", pkg, ours)
			}
			if slices.Contains(pure, pkg) && within(imported, effects) {
				t.Errorf("%s must be pure, and imports %s", pkg, imported)
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("these layers do not exist: %v", missing)
	}
}

func TestTheLabStaysOutside(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`,
		"wilco/server/lab/...", "wilco/server/cmd/wilco")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for imported := range strings.FieldsSeq(string(out)) {
		if within(strings.TrimPrefix(imported, "wilco/"), core) {
			t.Errorf("a black-box test imports %s", imported)
		}
	}
}
