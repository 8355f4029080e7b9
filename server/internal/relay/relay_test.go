package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/text/encoding/unicode"
)

const patience = 30 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("want an error with %q, got %v", words, err)
	}
}

// listen holds a port, and says the same to everyone who calls.
func listen(t *testing.T, says string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, says)
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func newFolder(t *testing.T, address string) Folder {
	f := Folder(filepath.Join(t.TempDir(), `my "relay" \ $HOME é`))
	if err := f.Init([]string{address}); err != nil {
		t.Fatal(err)
	}
	return f
}

func edit(path, old, with string) {
	must(0, os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), old, with, 1)), 0o600))
}

// A testRelay is served on a port that the system picks.
type testRelay struct {
	Folder
	t       *testing.T
	address string
}

func serve(t *testing.T, edits ...string) testRelay {
	r := testRelay{Folder: newFolder(t, "127.0.0.1:1"), t: t}
	for edits = append(edits, "127.0.0.1:1", "127.0.0.1:-1"); len(edits) > 0; edits = edits[2:] {
		edit(r.Config(), edits[0], edits[1])
	}
	ctx, stop := context.WithCancel(context.Background())
	ready := make(chan string, 2)
	var served sync.WaitGroup
	served.Go(func() { ready <- fmt.Sprint(r.Serve(ctx, func(address string) { ready <- address }, func(string) {})) })
	t.Cleanup(func() { stop(); served.Wait() })
	if r.address = <-ready; !strings.HasPrefix(r.address, "127.0.0.1:") {
		t.Fatal(r.address)
	}
	return r
}

func (r testRelay) add(name string) Join {
	join := must(ReadJoin(must(r.Add(r.t.Context(), name)).File))
	join.Addresses = []string{r.address}
	return join
}

func (r testRelay) connect(name string) *Conn { return must(r.add(name).Dial(r.t.Context())) }

func awaitLoss(t *testing.T, conn *Conn) {
	t.Helper()
	select {
	case <-conn.Alive.Done():
	case <-time.After(patience):
		t.Fatal("the connection lasts")
	}
}

func TestAMachineSpeaksOnlyAsItselfAndHearsOnlyItsOwn(t *testing.T) {
	r := serve(t)
	tower, laptop := r.connect("tower"), r.add("Ноутбук")
	heard := must(tower.SubscribeSync(Subject("tower", "/api", Anyone)))
	must(0, tower.Flush())
	publish := func(subject string) func(*Conn) error { return func(c *Conn) error { return c.Publish(subject, nil) } }
	subscribe := func(subject string) func(*Conn) error {
		return func(c *Conn) error { _, err := c.SubscribeSync(subject); return err }
	}
	for what, try := range map[string]func(*Conn) error{
		"send as another":          publish(Subject("tower", "/api", "cloud")),
		"list panes as another":    publish(Here.Subject("cloud")),
		"ask the server itself":    publish("$SYS.REQ.ACCOUNT.PING.CONNZ"),
		"hear another's messages":  subscribe(Subject("tower", "/api", Anyone)),
		"hear every message":       subscribe(toOne + ">"),
		"hear what a reply brings": subscribe("_INBOX.>"),
	} {
		conn := must(laptop.Dial(t.Context()))
		must(0, try(conn))
		if awaitLoss(t, conn); !errors.Is(context.Cause(conn.Alive), nats.ErrPermissionViolation) {
			t.Errorf("%s: got %v", what, context.Cause(conn.Alive))
		}
	}

	// The reply subject is the publisher's to choose, which is why nothing goes by it.
	must(0, must(laptop.Dial(t.Context())).PublishRequest(Subject("tower", "/api", laptop.Machine), Here.Subject("cloud"), nil))
	if first := must(heard.NextMsg(patience)); Sender(first.Subject) != "ноутбук" || Sender(first.Reply) != "cloud" {
		t.Errorf("got %+v", first)
	}
}

func TestARelayWithNoMachinesLetsNobodyIn(t *testing.T) {
	r := serve(t)
	join := r.add("laptop")
	conn := must(join.Dial(t.Context()))
	if !must(r.Remove(t.Context(), " LAPTOP ")).InForce {
		t.Error("the running relay has not taken the removal")
	}
	_, err := join.Dial(t.Context())
	wantError(t, err, "does not know laptop's key")
	awaitLoss(t, conn)
	_, err = nats.Connect("tls://"+r.address, nats.RootCAs(r.file(certificateFile)))
	wantError(t, err, "Authorization Violation")
}

func TestFallingBehindCountsAsALostConnection(t *testing.T) {
	r := serve(t)
	slow, fast := r.connect("slow"), r.connect("fast")
	must(slow.ChanSubscribe(Here.Subject(Anyone), make(chan *nats.Msg, 1)))
	must(0, errors.Join(slow.Flush(), fast.Publish(Here.Subject("fast"), nil), fast.Publish(Here.Subject("fast"), nil)))
	awaitLoss(t, slow)
}

func TestAFailureToConnectNamesItsCause(t *testing.T) {
	r, other := serve(t), serve(t, "8MB", "1MB")
	good, foreign := r.add("laptop"), other.add("laptop")
	r.add("tower")
	at := func(addresses ...string) func(*Join) { return func(j *Join) { j.Addresses = addresses } }
	for words, change := range map[string]func(*Join){
		"does not know laptop's key":        func(j *Join) { j.Key = foreign.Key },
		"as another machine's":              func(j *Join) { j.Machine = "tower" },
		"a certificate other than the one":  at("127.0.0.1:1", other.address),
		"a certificate for another address": at(strings.Replace(r.address, "127.0.0.1", "localhost", 1)),
		"set its max_payload to 8MB":        func(j *Join) { *j = foreign },
		"nothing listens there":             at("127.0.0.1:1"),
		"some other program":                at(listen(t, "SSH-2.0-OpenSSH\r\n")),
		"does not use TLS":                  at(listen(t, `INFO {"nonce": "x"}`+"\r\n")),
		"start it with the configuration":   at(listen(t, "INFO {}\r\n")),
	} {
		join := good
		change(&join)
		_, err := join.Dial(t.Context())
		wantError(t, err, words)
	}
	good.Addresses = []string{"127.0.0.1:1", r.address, "127.0.0.1:1"}
	must(good.Dial(t.Context()))
}

func TestAJoinFileIsReadHoweverItWasSavedAndADamagedOneIsNamed(t *testing.T) {
	text, path := string(must(os.ReadFile("testdata/format1/laptop.join"))), filepath.Join(t.TempDir(), "laptop.join")
	read := func(text string) (Join, error) {
		must(0, os.WriteFile(path, []byte(text), 0o600))
		return ReadJoin(path)
	}
	want := must(read(text))
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", " \n"), strings.ReplaceAll(text, "'laptop'", "' Laptop'"),
		strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, "\n", "\r\r\n"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		if got, err := read(saved); err != nil || got.Machine != "laptop" || got.Key != want.Key || !must(trust(got.Certificate)).Equal(must(trust(want.Certificate))) {
			t.Errorf("%.60q: got %v", saved, err)
		}
	}
	flip := func(at int) string {
		return text[:at] + map[bool]string{true: "B", false: "A"}[text[at] == 'A'] + text[at+1:]
	}
	for damaged, words := range map[string]string{
		"":                                       "it lacks one of",
		text[:len(text)-99]:                      "is not as Wilco wrote it",
		flip(strings.Index(text, want.Key) + 20): "its key is cut short or altered",
		flip(strings.Index(text, "-----END") - 12):           "its certificate is cut short or altered",
		strings.Replace(text, ":4222", "", 1):                "write HOST:PORT",
		strings.Replace(text, "'laptop'", "'lap.top'", 1):    "a name that none can have",
		strings.Replace(text, "format = 1", "format = 2", 1): "a later release",
	} {
		_, err := read(damaged)
		if wantError(t, err, words); strings.Contains(fmt.Sprint(err), want.Key[:12]) {
			t.Errorf("the error has the key: %v", err)
		}
	}
}

func TestAFolderOfTheFirstFormatKeepsItsMachines(t *testing.T) {
	f := Folder(t.TempDir())
	must(0, os.CopyFS(string(f), os.DirFS("testdata/format1")))
	added := must(ReadJoin(must(f.Add(t.Context(), "tower")).File))
	if users := string(must(os.ReadFile(f.file(usersFile)))); !strings.Contains(users, toOne+"laptop.>") || added.Addresses[0] != "tower.example:4222" {
		t.Errorf("got %v and %s", added.Addresses, users)
	}
}

func TestSecretsAreClosedToOtherUsers(t *testing.T) {
	f := newFolder(t, " Tower.Example.:4222 ")
	for _, path := range []string{must(f.Add(t.Context(), "laptop")).File, f.file(keyFile)} {
		if mode := must(os.Stat(path)).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestWhatTheOwnerGetsWrongIsRefused(t *testing.T) {
	ctx, taken := t.Context(), listen(t, "")
	f := newFolder(t, taken)
	failure := func(_ Change, err error) error { return err }
	must(f.Add(ctx, "laptop"))
	must(f.Add(ctx, "box-2679"))
	for _, address := range []string{"tower", ":4222", "0.0.0.0:4222", "tower:0", "tower:99999", "nats://tower:4222", `a"b:1`} {
		wantError(t, Folder(t.TempDir()).Init([]string{address}), "write HOST:PORT")
	}
	for _, name := range []string{"", "a.b", "*", ">", "../x", "a b", "-x", strings.Repeat("x", 33)} {
		wantError(t, failure(f.Add(ctx, name)), "cannot be a machine's name")
	}
	wantError(t, f.Init([]string{"tower:1"}), "already, and nothing was changed")
	wantError(t, failure(f.Add(ctx, "LAPTOP")), "on this relay already")
	wantError(t, failure(f.Add(ctx, "box-15404")), "would have ids like those of box-2679")
	wantError(t, failure(f.Remove(ctx, "lapto")), "Did you mean laptop?")
	wantError(t, failure(Folder(t.TempDir()).Add(ctx, "laptop")), "there is no relay")
	wantError(t, f.Serve(ctx, nil, nil), "address already in use")

	r := serve(t)
	wantError(t, r.Serve(ctx, nil, nil), "being served already")
	edit(r.Config(), "tls {", "tls {{")
	wantError(t, failure(r.Add(ctx, "laptop")), "the running relay has not taken it")
}
