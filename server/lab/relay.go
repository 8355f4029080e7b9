package lab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"wilco/server/lab/sandbox"
)

// A Relay is one on loopback, with its owner as the caller.
type Relay struct {
	Caller
	Folder    string
	Addresses []string
	nodes     []*exec.Cmd
	// routes are the addresses at which the nodes of a cluster meet.
	routes []string
}

// lastPort stays below those that the system hands out, one of which could take the place of a relay that is down.
var lastPort atomic.Int32

// freeAddress returns one on loopback that nothing listens on.
func freeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 10_000+os.Getpid()%200*100+int(lastPort.Add(1)))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

// NewRelay sets one up and starts it: the embedded server, or a cluster of so many stock ones.
func NewRelay(t T, stockNodes int) *Relay {
	t.Helper()
	r := &Relay{Caller: NewMachine(t).Person("."), nodes: make([]*exec.Cmd, max(stockNodes, 1))}
	r.Folder = filepath.Join(r.Scratch, "relay")
	for range r.nodes {
		r.Addresses = append(r.Addresses, freeAddress())
	}
	for range stockNodes {
		r.routes = append(r.routes, freeAddress())
	}
	r.Output("relay", "init", r.Folder, "--address", strings.Join(r.Addresses, ","))
	for node := range r.nodes {
		t.Cleanup(func() { r.Kill(node) })
		r.Serve(node)
	}
	return r
}

// StockServer is nats-server as its makers build it.
func StockServer() string { return filepath.Join(sandbox.Tools(), "nats-server") }

// InstallStockServer builds it, unless it is up to date.
func InstallStockServer() error { return Compile(StockServer(), "github.com/nats-io/nats-server/v2") }

// nodeConfig is the one that docs/machines.md gives.
const nodeConfig = `include "nats.conf"
listen: %q
cluster {
  name: wilco
  listen: %q
  routes: ["nats://%s"]
  tls { cert_file: %[4]q, key_file: %[5]q, ca_file: %[4]q }
}
`

// Serve starts a node, and waits until it listens.
func (r *Relay) Serve(node int) {
	r.T.Helper()
	cmd := r.CommandContext(r.T.Context(), "relay", "serve", r.Folder)
	if r.routes != nil {
		config := filepath.Join(r.Folder, fmt.Sprint("node", node, ".conf"))
		WriteFile(r.T, config, fmt.Sprintf(nodeConfig, r.Addresses[node], r.routes[node], strings.Join(r.routes, `", "nats://`),
			filepath.Join(r.Folder, "certificate.pem"), filepath.Join(r.Folder, "key.pem")))
		cmd = exec.Command(StockServer(), "-c", config)
	}
	cmd.Cancel = nil // It has to outlast the audit.
	Must(r.T, cmd.Start())
	r.nodes[node] = cmd
	Eventually(r.T, "the relay to listen", func() bool {
		conn, err := net.Dial("tcp", r.Addresses[node])
		return err == nil && conn.Close() == nil
	})
}

// Kill ends a node as a crash would.
func (r *Relay) Kill(node int) {
	if cmd := r.nodes[node]; cmd != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		r.nodes[node] = nil
	}
}

// PID is the first node's.
func (r *Relay) PID() int { return r.nodes[0].Process.Pid }

// Signal sends one to every node.
func (r *Relay) Signal(signal syscall.Signal) {
	r.T.Helper()
	for _, cmd := range r.nodes {
		Must(r.T, cmd.Process.Signal(signal))
	}
}

// Add gives a machine a key, and returns its join file.
func (r *Relay) Add(name string) string {
	r.T.Helper()
	file := Ask[struct{ File string }](r, "relay", "add", r.Folder, name).File
	if r.routes != nil {
		r.Signal(syscall.SIGHUP)
	}
	return file
}

// Join puts a machine on the relay.
func (r *Relay) Join(m *Machine, name string) *Machine {
	r.T.Helper()
	m.estate = r.estate
	file, person := r.Add(name), m.Person(".")
	if r.routes != nil { // A stock server does not say when it has read its configuration.
		Eventually(r.T, name+" to be let in", func() bool { return person.Run("machine", "join", file).Code == 0 })
	} else {
		person.Output("machine", "join", file)
	}
	return m
}

// NewHost returns a machine that has joined, and has a network namespace of its own.
func (r *Relay) NewHost(name string, changes ...Settings) *Host {
	r.T.Helper()
	h := &Host{Machine: NewMachine(r.T, changes...)}
	addresses := append([]string{strings.TrimPrefix(h.ModelURL, "http://")}, r.Addresses...)
	host, err := sandbox.NewHost(addresses...)
	if _, missing := os.Stat(nft); errors.Join(err, missing) != nil {
		Unavailable(r.T, fmt.Errorf("machines need network namespaces and nftables: %w", errors.Join(err, missing)))
	}
	r.T.Cleanup(host.Close)
	for i, listener := range host.Listeners {
		r.T.Cleanup(func() { _ = listener.Close() })
		go forward(listener, addresses[i])
	}
	for _, address := range r.Addresses {
		h.ports = append(h.ports, address[strings.LastIndex(address, ":")+1:])
	}
	h.enter = host.Enter
	r.Join(h.Machine, name)
	return h
}
