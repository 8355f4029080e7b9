// Lab gives tests that are not written in Go the pinned agents, the sandbox and the stub model.
//
//	lab install [AGENT]...             install pinned agents; needs the network
//	lab check                          exit 1, with the reason, if no sandbox can be made here
//	lab sandbox [NAME=VALUE]... CMD    run a command with only loopback and only those variables
//	lab serve HOME PROJECT [AGENT]...  in the sandbox: seed HOME and serve the stub until stdin closes
//
// With no AGENT, they are claude and codex; "all" is every one.
// Serve prints one line of JSON: {"url": …, "env": {…}}.
// The agents are to be started with just that environment.
// Beside the model APIs, the url has:
//
//	GET /requests           the model's log
//	GET /heard?text=T       how many times the model newly heard T
//	PUT /gates/WORD         hold the next request in which the model hears WORD
//	DELETE /gates/WORD      answer it, with the stub.Reply in the body if there is one
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"

	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

var errUsage = errors.New("usage: lab install [AGENT]... | check | sandbox [NAME=VALUE]... CMD... | serve HOME PROJECT [AGENT...]")

func main() {
	sandbox.Init()
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	switch verb, args := args[0], args[1:]; {
	case verb == "install":
		return install(args)
	case verb == "check":
		return sandbox.Possible()
	case verb == "sandbox":
		return enter(args)
	case verb == "serve" && len(args) >= 2:
		return serve(args[0], args[1], args[2:])
	}
	return errUsage
}

func install(names []string) error {
	agents, err := sandbox.Lookup(names...)
	if err != nil {
		return err
	}
	return sandbox.Install(agents...)
}

func enter(args []string) error {
	command := slices.IndexFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") })
	if command < 0 {
		return errUsage
	}
	status, err := sandbox.Run(args[:command], args[command:])
	if status != 0 {
		os.Exit(status)
	}
	return err
}

func serve(home, project string, names []string) error {
	agents, err := sandbox.Lookup(names...)
	if err != nil {
		return err
	}
	const name = "editor"
	var models stub.Server
	mux := controls(models.Model(name))
	mux.Handle("/", &models)
	server := httptest.NewServer(mux)

	pairs, err := sandbox.Env(home, server.URL, name, agents...)
	if err != nil {
		return err
	}
	if err := sandbox.Seed(home, project, server.URL, agents...); err != nil {
		return err
	}
	env := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		env[key] = value
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"url": server.URL, "env": env}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func controls(model *stub.Model) *http.ServeMux {
	var gates sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(append([]stub.Request{}, model.Requests()...))
	})
	mux.HandleFunc("GET /heard", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, model.Heard(r.FormValue("text")))
	})
	mux.HandleFunc("PUT /gates/{word}", func(_ http.ResponseWriter, r *http.Request) {
		gates.Store(r.PathValue("word"), model.Gate(r.PathValue("word")))
	})
	mux.HandleFunc("DELETE /gates/{word}", func(w http.ResponseWriter, r *http.Request) {
		gate, ok := gates.LoadAndDelete(r.PathValue("word"))
		if !ok {
			http.NotFound(w, r)
			return
		}
		var reply stub.Reply
		_ = json.NewDecoder(r.Body).Decode(&reply) // With no body, the turn just ends.
		gate.(*stub.Gate).Open(reply)
	})
	return mux
}
