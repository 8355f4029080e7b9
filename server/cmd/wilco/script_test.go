package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"wilco/server/lab"
)

// TestScripts runs each file of testdata in a workspace of its own, with these commands added:
//
//	exits CODE PROGRAM ARGS...       the program ends with that code
//	until PATTERN PROGRAM ARGS...    run the program until its output matches
//	has PATH=VALUE...                stdout is one JSON value with these fields; "#" is a length
//	keep NAME PATH                   set a variable from the JSON on stdout
//	become PANE                      start a shell pane, and act as it from here on
//	person                           act as the person again
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(env.WorkDir)...)
			env.Defer(func() { stopServer(env.WorkDir) })
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "until": until, "has": has, "keep": keep, "become": become, "person": person,
		},
	})
}

func isolated(workspace string) []string {
	home := filepath.Join(workspace, "home")
	return append(lab.Isolated(home, home), lab.SystemPath())
}

func stopServer(workspace string) {
	cmd := exec.Command("wilco", "server", "stop", "--workspace", workspace)
	cmd.Env = isolated(workspace)
	_ = cmd.Run()
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d", code)
	}
}

func until(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	if !lab.Within(func() bool { return ts.Exec(args[1], args[2:]...) == nil && pattern.MatchString(ts.ReadFile("stdout")) }) {
		ts.Fatalf("never matched")
	}
}

func has(ts *testscript.TestScript, _ bool, args []string) {
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		if got := field(ts, path); got != want {
			ts.Fatalf("%s is %q, want %q", path, got, want)
		}
	}
}

func keep(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], field(ts, args[1])) }

func field(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				value = parent[i]
			} else if step == "#" {
				value = len(parent)
			} else {
				value = nil
			}
		default:
			value = nil
		}
	}
	switch value := value.(type) {
	case nil:
		return "absent"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

func become(ts *testscript.TestScript, _ bool, args []string) {
	file := ts.MkAbs(args[0] + ".env")
	ts.Check(ts.Exec("wilco", reportingShell(args[0], file)...))
	variables, ok := awaitVariables(file)
	if !ok {
		ts.Fatalf("the pane never wrote its variables")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}

func person(ts *testscript.TestScript, _ bool, _ []string) {
	for _, name := range []string{"WILCO_WORKSPACE", "WILCO_SOCKET", "WILCO_PANE", "WILCO_TOKEN"} {
		ts.Setenv(name, "")
	}
}
