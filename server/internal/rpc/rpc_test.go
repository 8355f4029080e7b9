package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/attach"
	"wilco/server/internal/config"
	"wilco/server/internal/holder"
	"wilco/server/internal/hub"
	"wilco/server/internal/session"
	"wilco/server/internal/watch"
	"wilco/server/internal/wire"
)

const patience = 30 * time.Second

// TestMain is a holder when the hub launches this binary as one.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == holder.Verb {
		_ = holder.Main(os.Args[2], os.Args[3])
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a server on a real hub, with two more requests: one that waits and one that panics.
type fixture struct {
	*Server
	t       *testing.T
	logs    *observer.ObservedLogs
	stopped chan struct{}
	// packets has what the hub sends to other windows.
	packets chan protocol.Packet
	// waiting is told as each test/wait begins and ends.
	waiting chan struct{}
}

func (f *fixture) Send(_ string, packet protocol.Packet) {
	select {
	case f.packets <- packet:
	default:
	}
}

func (*fixture) Refresh() {}

func (*fixture) Watch(context.Context) {}

func (*fixture) CallRoll(context.Context) {}

func (*fixture) Settle(context.Context) {}

func newFixture(t *testing.T) *fixture {
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // A socket's path must be short.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	core, logs := observer.New(zap.InfoLevel)
	f := &fixture{
		t: t, logs: logs, stopped: make(chan struct{}),
		packets: make(chan protocol.Packet, 100), waiting: make(chan struct{}, 2*maxRequests),
	}
	socket := filepath.Join(dir, "rpc")
	files := watch.New()
	t.Cleanup(files.Close)
	h, err := hub.Open(hub.Options{
		Options: session.Options{
			Workspace: dir, State: dir, Socket: socket, Wilco: os.Args[0], Profiles: agent.Builtin(), Files: files, Log: zap.NewNop(),
		},
		Database: filepath.Join(dir, "db"), Settings: config.Default(), Link: f,
	})
	must(t, err)
	f.Server = NewServer(Options{Hub: h, Peers: f, Workspace: dir, Socket: socket, Log: zap.New(core), Shutdown: func() { close(f.stopped) }})
	anything := protocol.Signature{Access: protocol.ByPerson, Params: reflect.TypeFor[protocol.Empty]()}
	f.routes["test/panic"] = route{anything, func(context.Context, *call, any) (any, error) { panic("a secret") }}
	f.routes["test/wait"] = route{anything, func(ctx context.Context, _ *call, _ any) (any, error) {
		f.waiting <- struct{}{}
		<-ctx.Done()
		f.waiting <- struct{}{}
		return nil, ctx.Err()
	}}

	requests, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	must(t, err)
	terminals, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket + ".term"})
	must(t, err)
	f.Serve(requests, terminals)
	h.TakeUp()
	t.Cleanup(func() {
		h.Stop()
		must(t, errors.Join(requests.Close(), terminals.Close(), h.Close()))
		f.Close()
	})
	return f
}

// A peer is the client's end. It reads nothing further while a notification is untaken.
type peer struct {
	*jsonrpc2.Conn
	t     *testing.T
	notes chan json.RawMessage
}

func (p *peer) Handle(ctx context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	select {
	case p.notes <- *req.Params:
	case <-ctx.Done():
	}
}

func (f *fixture) dial() *peer {
	conn, _, err := wire.Dial(f.t.Context(), f.Socket)
	must(f.t, err)
	p := &peer{t: f.t, notes: make(chan json.RawMessage)}
	p.Conn = jsonrpc2.NewConn(f.t.Context(), wire.ClientStream(conn), p, jsonrpc2.SetLogger(zap.NewStdLog(zap.NewNop())))
	return p
}

func (f *fixture) connect(hello protocol.InitializeParams) *peer {
	p := f.dial()
	hello.ProtocolVersion = protocol.Version
	ask(p, protocol.Initialize, hello)
	return p
}

func (f *fixture) person() *peer { return f.connect(protocol.InitializeParams{}) }

// shell starts the pane "inside" and returns its token.
func (f *fixture) shell() (token string) {
	const name = "inside"
	file := filepath.Join(f.Workspace, name)
	ask(f.person(), protocol.PaneSpawn, protocol.SpawnParams{
		Agent: "shell", Name: name,
		Args:     []string{"-c", `printf %s "$WILCO_TOKEN" > "$0"; read line`, file},
		Terminal: protocol.Terminal{Env: []string{"SHELL=/bin/sh", "PATH=/usr/bin:/bin", "HOME=" + f.Workspace}},
	})
	for end := time.Now().Add(patience); token == "" && time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		written, _ := os.ReadFile(file)
		token = string(written)
	}
	return token
}

func (p *peer) try(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	return wire.DecodeError(p.Call(ctx, method, params, result))
}

func ask[P, R any](p *peer, method protocol.Method[P, R], params P) (result R) {
	p.t.Helper()
	must(p.t, p.try(method.Name, params, &result))
	return result
}

func refused(t *testing.T, err error, code protocol.Code, parts ...string) {
	t.Helper()
	if refusal, ok := errors.AsType[*protocol.Error](wire.DecodeError(err)); !ok || refusal.Code != code {
		t.Fatalf("got %v, want a refusal with code %d", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}

func note[T any](p *peer) (value T) {
	p.t.Helper()
	must(p.t, json.Unmarshal(receive(p.t, p.notes), &value))
	return value
}

func TestEveryRequestOfTheProtocolIsServed(t *testing.T) {
	served := routes()
	for _, method := range protocol.Signatures() {
		if _, ok := served[method.Name]; ok != (method.Result != nil) {
			t.Errorf("%s: served is %v", method.Name, ok)
		}
	}
}

func TestBadRequestsAreRefusedAndTheConnectionGoesOn(t *testing.T) {
	f := newFixture(t)
	p := f.dial()
	refused(t, p.try(protocol.PaneList.Name, nil, nil), protocol.CodeNotInitialized)
	hello := protocol.InitializeParams{ProtocolVersion: protocol.Version}
	if server := ask(p, protocol.Initialize, hello); server.PID != os.Getpid() || len(server.Capabilities) != len(protocol.Signatures()) {
		t.Errorf("got %+v", server)
	}
	refused(t, p.try(protocol.Initialize.Name, hello, nil), protocol.CodeWrongState)
	refused(t, p.try("pane/fly", nil, nil), protocol.CodeMethodNotFound, "pane/fly")
	refused(t, p.try(protocol.PaneRead.Name, map[string]int{"pane": 1}, nil), protocol.CodeInvalidParams, `"pane"`, "string")
	refused(t, p.try(protocol.PaneRead.Name, []int{1}, nil), protocol.CodeInvalidParams, "one object")
	refused(t, p.try(protocol.MessageSend.Name, protocol.SendParams{Body: strings.Repeat("x", 8<<20)}, nil), protocol.CodeLimit, "frame_bytes")
	must(t, p.try(protocol.PaneList.Name, map[string]int{"fromANewerClient": 1}, nil))

	deep := json.RawMessage(`{"body":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "}")
	refused(t, p.try(protocol.MessageSend.Name, deep, nil), protocol.CodeInvalidParams)
	refused(t, p.try("test/panic", nil, nil), protocol.CodeInternal, "bug")
	if logged := fmt.Sprint(f.logs.All()); !strings.Contains(logged, "rpc_test.go") || strings.Contains(logged, "secret") {
		t.Errorf("the log should have the stack and not the value: %s", logged)
	}
	ask(p, protocol.PaneList, protocol.Empty{})
}

func TestAClientOfAnotherProtocolCanOnlyStopTheServer(t *testing.T) {
	f := newFixture(t)
	hello := protocol.InitializeParams{ProtocolVersion: 99, Token: f.shell()}
	pane := f.dial()
	refused(t, pane.try(protocol.Initialize.Name, hello, nil), protocol.CodeVersionMismatch)
	refused(t, pane.try(protocol.Shutdown.Name, nil, nil), protocol.CodeForbidden)

	hello.Token = ""
	p := f.dial()
	refused(t, p.try(protocol.Initialize.Name, hello, nil), protocol.CodeVersionMismatch, wire.Version, fmt.Sprint(protocol.Version, " and not 99"))
	refused(t, p.try(protocol.PaneList.Name, nil, nil), protocol.CodeVersionMismatch)
	ask(p, protocol.Shutdown, protocol.Empty{})
	receive(t, f.stopped)
}

func TestWhoMayCallWhat(t *testing.T) {
	f := newFixture(t)
	token := f.shell()
	callers := map[string]protocol.InitializeParams{"person": {}, "pane": {Token: token}, "window": {Client: protocol.LinkClient}}
	may := map[string]string{
		"initialize": "person pane window", "link/open": "person window",

		"ping state/subscribe window/get window/refresh window/watch":                                           "person pane",
		"pane/spawn pane/list pane/read pane/close pane/rename pane/explain pane/editDraft":                     "person pane",
		"message/send message/broadcast message/get message/list message/wait message/explain message/withdraw": "person pane",
		"message/resend task/create task/list task/get task/update":                                             "person pane",

		"message/inbox message/taken message/search message/attention task/wait pane/wait": "person pane",

		"shutdown window/pause window/resume pane/restart pane/submit pane/setDraftAside pane/savedDraft pane/restoreDraft pane/dropDraft": "person",
		"pane/answer pane/command pane/stop worktree/add worktree/remove":                                                                  "person",
		"pane/seen pane/dismiss message/clear message/unclear":                                                                             "person",
		"handOver message/submit message/discard message/pasteAnyway message/release message/clearFinished message/erase":                  "person",
	}
	for _, method := range protocol.Signatures() {
		if method.Result == nil {
			continue
		}
		var allowed, want []string
		for _, kind := range []string{"person", "pane", "window"} {
			err := f.connect(callers[kind]).try(method.Name, nil, nil)
			if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.CodeForbidden {
				allowed = append(allowed, kind)
			}
		}
		for methods, kinds := range may {
			if slices.Contains(strings.Fields(methods), method.Name) {
				want = strings.Fields(kinds)
			}
		}
		if want == nil || !slices.Equal(allowed, want) {
			t.Errorf("%s is open to %v, want %v", method.Name, allowed, want)
		}
	}
}

func TestATokenIsItsPaneAndAWrongOneIsNobody(t *testing.T) {
	f := newFixture(t)
	token := f.shell()
	if task := ask(f.connect(protocol.InitializeParams{Token: token}), protocol.TaskCreate, protocol.TaskCreateParams{Title: "Mine"}); task.Creator != "inside" {
		t.Errorf("the creator is %q", task.Creator)
	}
	refused(t, f.connect(protocol.InitializeParams{Token: token, Client: protocol.LinkClient}).try(protocol.LinkOpen.Name, nil, nil), protocol.CodeForbidden)
	viewer, _, err := wire.Dial(t.Context(), f.Socket+".term")
	must(t, err)
	_, err = attach.Watch(t.Context(), viewer, attach.Hello{Pane: "inside", Token: token}, nil)
	refused(t, err, protocol.CodeForbidden, "only a person")

	stranger := f.dial()
	refused(t, stranger.try(protocol.Initialize.Name, protocol.InitializeParams{ProtocolVersion: protocol.Version, Token: "stale"}, nil), protocol.CodeForbidden)
	refused(t, stranger.try(protocol.WindowPause.Name, nil, nil), protocol.CodeNotInitialized)
}

func TestWaitingRequestsBlockNoOthersAndEndWhenGivenUp(t *testing.T) {
	f := newFixture(t)
	p := f.person()
	for _, id := range []jsonrpc2.ID{{Num: 700}, {Str: "seven", IsString: true}} {
		waiter, err := p.DispatchCall(t.Context(), "test/wait", nil, jsonrpc2.PickID(id))
		must(t, err)
		receive(t, f.waiting)
		ask(p, protocol.PaneList, protocol.Empty{})
		must(t, p.Notify(t.Context(), protocol.CancelRequest.Name, protocol.CancelParams{ID: id}))
		receive(t, f.waiting)
		refused(t, waiter.Wait(t.Context(), nil), protocol.CodeCancelled)
	}

	for range maxRequests {
		_, err := p.DispatchCall(t.Context(), "test/wait", nil)
		must(t, err)
	}
	refused(t, p.try("test/wait", nil, nil), protocol.CodeLimit)
	p.Close()
	for range 2 * maxRequests {
		receive(t, f.waiting)
	}
}

func TestAStalledSubscriberIsLeftAGapAndSlowsNobody(t *testing.T) {
	f := newFixture(t)
	stalled, lively := f.person(), f.person()
	seq := ask(stalled, protocol.Subscribe, protocol.Empty{}).Seq
	ask(lively, protocol.Subscribe, protocol.Empty{})

	// Twice the backlog, and more than the socket holds, as events that need no write to disk.
	last := seq
	for i := range 3 * maxBacklog {
		f.Hub.Configure(config.Default(), agent.Builtin(), []protocol.Problem{{Line: i + 1}})
		if last++; note[protocol.Event](lively).Seq != last {
			t.Fatalf("the lively subscriber missed event %d", last)
		}
	}

	gaps := 0
	for seq != last {
		next := note[protocol.Event](stalled).Seq
		if next <= seq {
			t.Fatalf("event %d came after %d", next, seq)
		} else if next > seq+1 {
			gaps++
		}
		seq = next
	}
	if gaps == 0 {
		t.Error("the backlog had no bound")
	}

	seq = ask(stalled, protocol.Subscribe, protocol.Empty{}).Seq
	for i := range 2 {
		f.Hub.Configure(config.Default(), agent.Builtin(), []protocol.Problem{{Line: i + 1}})
		if seq++; note[protocol.Event](stalled).Seq != seq {
			t.Fatal("the second subscription does not replace the first")
		}
	}
}

func TestALinkCarriesPanesAndPacketsAndIsNoClient(t *testing.T) {
	f := newFixture(t)
	link := f.connect(protocol.InitializeParams{Client: protocol.LinkClient})
	offer := func(id string) {
		packet := protocol.Packet{From: "/forged", Offer: &protocol.Offer{ID: id, From: "lead", To: "inside", Body: id, Expires: time.Now().Add(time.Hour)}}
		must(t, link.Notify(t.Context(), protocol.LinkPacket.Name, packet))
	}
	offer("mearly1")
	refused(t, link.try(protocol.LinkOpen.Name, protocol.LinkParams{}, nil), protocol.CodeInvalidParams)
	opened, err := link.DispatchCall(t.Context(), protocol.LinkOpen.Name, protocol.LinkParams{Workspace: "/other"})
	must(t, err)
	if panes := note[protocol.PaneSet](link).Panes; len(panes) != 0 {
		t.Errorf("got %+v", panes)
	}
	must(t, opened.Wait(t.Context(), nil))
	if f.HasClients() {
		t.Error("a link counts as a client")
	}

	f.shell()
	if panes := note[protocol.PaneSet](link).Panes; len(panes) != 1 || panes[0].Name != "inside" {
		t.Errorf("got %+v", panes)
	}
	offer("mlater2")
	if report := receive(t, f.packets).Report; report == nil || report.ID != "mlater2" {
		t.Fatalf("got %+v", report)
	}
	if from := ask(f.person(), protocol.MessageGet, protocol.IDParams{ID: "mlater2"}).From; !strings.HasSuffix(from, "other/lead") {
		t.Errorf("the message is from %q", from)
	}
}

func TestAServerRetiresOnlyWithoutClientsAndThenTakesNone(t *testing.T) {
	f := newFixture(t)
	p := f.person()
	if f.Retire() {
		t.Fatal("it retired on a client")
	}
	p.Close()
	for !f.Retire() {
		receive(t, f.ClientsChanged())
	}
	err := f.dial().try(protocol.Initialize.Name, protocol.InitializeParams{ProtocolVersion: protocol.Version}, nil)
	if !errors.Is(err, jsonrpc2.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
