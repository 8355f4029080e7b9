package lab

import (
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/lab/sandbox"
)

// PrepareTeam gives agents of different profiles one account, as a person has, and each a model of its own.
// It takes each one's name and then its profile. They are for `wilco up` to start, with the returned caller.
func (w *Window) PrepareTeam(namesAndProfiles ...string) (team []*Agent, person Caller) {
	w.T.Helper()
	var all []sandbox.Agent
	for member := range slices.Chunk(namesAndProfiles, 2) {
		pinned, err := sandbox.Lookup(member[1])
		Must(w.T, err)
		all, team = append(all, pinned...), append(team, w.Agent(member[1], member[0], Account{}))
	}
	account := w.NewAccount(w.Root, all...)
	for i, a := range team {
		model := filepath.Base(account.Home) + a.Name
		own, err := sandbox.Env(account.Home, w.ModelURL, model, all[i])
		Must(w.T, err)
		account.Env = append(account.Env, slices.DeleteFunc(own, func(entry string) bool { return !strings.Contains(entry, "="+model) })...)
		a.Model = w.Models.Model(model)
	}
	for _, a := range team {
		a.Home, a.Env = account.Home, account.Env
		a.SetUp()
	}
	return team, w.With(account.Env...)
}

// Found is Launch for an agent that something else has started.
func (a *Agent) Found() *Agent {
	a.T.Helper()
	for _, pane := range Call(a.Window, protocol.PaneList, protocol.Empty{}) {
		if pane.Name == a.Name {
			a.ID = pane.ID
		}
	}
	a.Window.agents = append(a.Window.agents, a)
	return a
}
