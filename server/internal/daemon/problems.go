package daemon

import (
	"fmt"
	"slices"
	"sync"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/hub"
	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
)

// problems gives the hub its configuration, along with all that a person has to fix.
type problems struct {
	log     *zap.Logger
	hub     *hub.Hub
	watcher *watch.Watcher
	changed chan struct{}

	mu            sync.Mutex
	configuration Configuration
	// standing lasts until the server is restarted, unrepaired until its files are back, and uncalled until notify.command works or changes.
	standing, unrepaired, uncalled string
}

func (p *problems) configure(c Configuration) {
	p.log.Info("settings and profiles read", zap.Int("problems", len(c.Problems)))
	p.tell(func() {
		if !slices.Equal(c.Settings.Notify.Command, p.configuration.Settings.Notify.Command) {
			p.uncalled = ""
		}
		p.configuration = c
	})
}

// cannotCall hears of every run of notify.command, and most change nothing.
func (p *problems) cannotCall(err error) {
	p.mu.Lock()
	worked := p.uncalled == ""
	p.mu.Unlock()
	if worked && err == nil {
		return
	}
	p.tell(func() {
		if p.uncalled = ""; err != nil {
			p.uncalled = fmt.Sprintf("notify.command failed, so you may have missed a call: %v", err)
		}
	})
}

func (p *problems) cannotRepair(err error) {
	p.tell(func() {
		if p.unrepaired = ""; err != nil {
			p.unrepaired = fmt.Sprintf("files of this server were deleted, and it cannot make them again: %v", err)
		}
	})
}

func (p *problems) tell(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	all := slices.Clone(p.configuration.Problems)
	for _, message := range []string{p.standing, p.unrepaired, p.uncalled, p.watcher.Trouble()} {
		if message != "" {
			p.log.Warn(message)
			all = append(all, protocol.Problem{Message: message})
		}
	}
	p.hub.Configure(p.configuration.Settings, p.configuration.Profiles, all)
	wake.Signal(p.changed)
}
