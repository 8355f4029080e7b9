package link

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/watch"
	"wilco/server/internal/wire"
)

const deadline = 30 * time.Second

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(deadline):
		t.Fatal("nothing came")
	}
	return value
}

// window is the link under test, and stands in for its hub.
type window struct {
	*Link
	noWindow
	lists, reconnected chan string
}

func (w window) Reconnected(workspace string, _ time.Time) { w.reconnected <- workspace }

func (w window) SetPeers(peers []protocol.Peer) {
	var words []string
	for _, peer := range peers {
		words = append(words, peer.Workspace)
		for _, pane := range peer.Panes {
			words = append(words, pane.Name)
		}
	}
	w.lists <- strings.Join(words, " ")
}

func (w window) awaitList(t *testing.T, want string) {
	t.Helper()
	for receive(t, w.lists) != want {
		continue
	}
}

func newHome(t *testing.T) paths.Home {
	home := paths.Home{State: t.TempDir()}
	if err := home.Workspace("/self").Prepare(); err != nil {
		t.Fatal(err)
	}
	return home
}

func startWindow(t *testing.T, home paths.Home) window {
	w := window{New(home.Workspace("/self"), zap.NewNop()), noWindow{}, make(chan string, 100), make(chan string, 100)}
	watcher := watch.New()
	t.Cleanup(watcher.Close)
	t.Cleanup(w.Close)
	w.Start(w, watcher)
	if err := w.Announce(); err != nil {
		t.Fatal(err)
	}
	return w
}

// other is another window's server. It reads nothing while frozen is held.
type other struct {
	pane    string
	frozen  sync.Mutex
	links   chan *jsonrpc2.Conn
	packets chan string
	kill    func()
}

func newOther(pane string) *other {
	return &other{pane: pane, links: make(chan *jsonrpc2.Conn, 10), packets: make(chan string, 4*maxBacklog)}
}

func (o *other) start(t *testing.T, home paths.Home, root string) *other {
	workspace := home.Workspace(root)
	listener, err := net.Listen("unix", workspace.Socket)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	o.kill = func() {
		listener.Close()
		cancel()
	}
	t.Cleanup(o.kill)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			jsonrpc2.NewConn(ctx, wire.ClientStream(conn), o, jsonrpc2.SetLogger(zap.NewStdLog(zap.NewNop())))
		}
	}()
	if err := New(workspace, zap.NewNop()).Announce(); err != nil {
		t.Fatal(err)
	}
	return o
}

func panes(name string) protocol.PaneSet {
	return protocol.PaneSet{Panes: []protocol.Pane{{Name: name}}}
}

func (o *other) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	o.frozen.Lock()
	defer o.frozen.Unlock()
	switch req.Method {
	case protocol.Initialize.Name:
		_ = conn.Reply(ctx, req.ID, protocol.Empty{})
	case protocol.LinkOpen.Name:
		_ = conn.Reply(ctx, req.ID, panes(o.pane))
		o.links <- conn
	case protocol.LinkPacket.Name:
		var packet protocol.Packet
		_ = json.Unmarshal(*req.Params, &packet)
		o.packets <- packet.Withdraw
	}
}

func numbered(n int) protocol.Packet { return protocol.Packet{Withdraw: strconv.Itoa(n)} }

func TestRunningWindowsAreListedAtTheStartAndLeftoversAreNot(t *testing.T) {
	home := newHome(t)
	newOther("one").start(t, home, "/a")
	newOther("two").start(t, home, "/killed").kill()
	if err := os.WriteFile(filepath.Join(home.Registry(), "torn.json"), []byte(`{"work`), 0o600); err != nil {
		t.Fatal(err)
	}
	w := startWindow(t, home)
	if len(w.lists) == 0 {
		t.Fatal("Start returned before the window was listed")
	}
	w.awaitList(t, "/a one")
}

func TestAWindowComesChangesDiesAndReturns(t *testing.T) {
	home := newHome(t)
	w := startWindow(t, home)
	for life := range 3 {
		name := fmt.Sprint("pane-", life)
		a := newOther(name).start(t, home, "/a")
		w.awaitList(t, "/a "+name)
		receive(t, w.reconnected)

		for n := range 200 {
			w.Send("/a", numbered(n))
		}
		for n := range 200 {
			if got := receive(t, a.packets); got != strconv.Itoa(n) {
				t.Fatalf("packet %s came in place of %d", got, n)
			}
		}
		_ = receive(t, a.links).Notify(t.Context(), protocol.LinkPanes.Name, panes("renamed"))
		w.awaitList(t, "/a renamed")

		a.kill()
		w.awaitList(t, "")
		w.Send("/a", numbered(-1))
	}
}

func TestABrokenConnectionIsMadeAgain(t *testing.T) {
	home := newHome(t)
	a := newOther("one").start(t, home, "/a")
	w := startWindow(t, home)
	receive(t, w.reconnected)
	receive(t, a.links).Close()
	receive(t, w.reconnected)
	w.Send("/a", numbered(1))
	receive(t, a.packets)
}

func TestAWindowThatIsFrozenFromTheStartIsListed(t *testing.T) {
	home := newHome(t)
	a := newOther("one")
	a.frozen.Lock()
	a.start(t, home, "/a")
	w := startWindow(t, home)
	w.awaitList(t, "/a")
	a.frozen.Unlock()
	w.awaitList(t, "/a one")
	receive(t, w.reconnected)
}

func TestAFrozenWindowDelaysNobodyAndItsLossIsReported(t *testing.T) {
	home := newHome(t)
	a, b := newOther("one").start(t, home, "/a"), newOther("two").start(t, home, "/b")
	w := startWindow(t, home)
	w.awaitList(t, "/a one /b two")
	receive(t, w.reconnected)
	receive(t, w.reconnected)

	a.frozen.Lock()
	const last = 3 * maxBacklog
	for n := range last + 1 {
		w.Send("/a", numbered(n))
	}
	w.Send("/b", numbered(0))
	receive(t, b.packets)
	if len(w.lists) > 0 {
		t.Errorf("the list became %q", <-w.lists)
	}

	a.frozen.Unlock()
	for before := -1; before != last; {
		n, _ := strconv.Atoi(receive(t, a.packets))
		if n <= before {
			t.Fatalf("packet %d came after %d", n, before)
		}
		before = n
	}
	if got := receive(t, w.reconnected); got != "/a" {
		t.Errorf("the loss was reported for %s", got)
	}
}
