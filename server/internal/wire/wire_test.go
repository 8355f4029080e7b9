package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
)

const testLimit = 16 << 10

// script is a connection that has all its input already.
type script struct {
	net.Conn
	in  io.Reader
	out bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)    { return s.in.Read(p) }
func (s *script) Write(p []byte) (int, error)   { return s.out.Write(p) }
func (*script) SetReadDeadline(time.Time) error { return nil }
func (*script) Close() error                    { return nil }

type recorder struct{ methods []string }

func (r *recorder) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	r.methods = append(r.methods, req.Method)
}

func (*recorder) Printf(string, ...any) {}

// serve returns the methods that a server takes from input, and its refusals as "id code".
func serve(t *testing.T, input string) (methods, refusals []string) {
	conn, seen := &script{in: strings.NewReader(input)}, &recorder{}
	stream := ServerStream(conn, func() int { return testLimit })
	<-jsonrpc2.NewConn(t.Context(), stream, seen, jsonrpc2.SetLogger(seen)).DisconnectNotify()

	answers := ClientStream(&script{in: &conn.out})
	for {
		var answer struct {
			ID    json.RawMessage
			Error protocol.Error
		}
		if err := answers.ReadObject(&answer); errors.Is(err, io.EOF) {
			return seen.methods, refusals
		} else if err != nil || answer.Error.Message == "" {
			t.Fatalf("a refusal cannot be read: %+v, %v", answer, err)
		}
		refusals = append(refusals, fmt.Sprintf("%s %d", answer.ID, answer.Error.Code))
	}
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

// request is a request of exactly that size.
func request(size int) string {
	const head, tail = `{"id":7,"method":"big","params":"`, `"}`
	return head + strings.Repeat("x", size-len(head)-len(tail)) + tail
}

func TestFrames(t *testing.T) {
	const body = `{"id":1,"method":"ok"}`
	ok := frame(body)
	for name, c := range map[string]struct{ input, methods, refusals string }{
		"two in a row":        {ok + ok, "ok ok", ""},
		"typed by hand":       {"content-length:22\n\n" + body + "\n" + ok, "ok ok", ""},
		"with a content type": {"Content-Type: application/json\r\n" + ok, "ok", ""},
		"at the limit":        {frame(request(testLimit)), "big", ""},
		"past the limit":      {frame(request(testLimit+1)) + ok, "ok", "7 1005"},
		"not JSON":            {frame(`{"id":"a","method"`) + ok, "ok", `"a" -32700`},
		"nested too deep":     {frame(strings.Repeat("[", testLimit)) + ok, "ok", "null -32700"},
		"a batch":             {frame("["+body+"]") + ok, "ok", "null -32600"},
		"a fractional id":     {frame(`{"id":1.5,"method":"x"}`) + ok, "ok", "1.5 -32600"},
		"cut short":           {ok[:len(ok)-1], "", ""},
		"no header":           {body + "\n" + ok, "", "null -32700"},
		"a negative length":   {"Content-Length: -1\r\n\r\n" + ok, "", "null -32700"},
		"an endless header":   {strings.Repeat("x", 1<<20), "", "null -32700"},
		"a length of 9 EB":    {"Content-Length: 9000000000000000000\r\n\r\n" + body, "", "1 1005"},
	} {
		methods, refusals := serve(t, c.input)
		if strings.Join(methods, " ") != c.methods || strings.Join(refusals, ", ") != c.refusals {
			t.Errorf("%s: took %q and refused %q, want %q and %q", name, methods, refusals, c.methods, c.refusals)
		}
	}
}

// Whatever a well-framed body holds, the request after it is still served.
func FuzzFrameBody(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", `{"id":{},"method":"x"}`, `{"result":1}`, strings.Repeat("[", 1000), request(2 * testLimit)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		methods, refusals := serve(t, frame(body)+frame(`{"method":"last"}`))
		if len(methods) == 0 || methods[len(methods)-1] != "last" || len(methods)+len(refusals) > 2 {
			t.Errorf("took %q and refused %q", methods, refusals)
		}
	})
}

// Whatever the bytes, the server comes to their end and every refusal is a well-formed frame.
func FuzzFrames(f *testing.F) {
	f.Add(frame(request(100)) + "content-length: 20000\n\n{\"id\":")
	f.Fuzz(func(t *testing.T, input string) { serve(t, input) })
}

func TestAnotherUsersSocketIsRefused(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, _, err := Dial(t.Context(), socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := checkPeer(conn, os.Geteuid()+1); err == nil || !strings.Contains(err.Error(), "belongs to user") {
		t.Errorf("got %v", err)
	}
}

func TestAFullOutboxKeepsTheNewest(t *testing.T) {
	outbox := NewOutbox[int](3)
	for i := range 5 {
		outbox.Put(i)
	}
	if items, dropped := outbox.Take(t.Context()); !slices.Equal(items, []int{3, 4}) || !dropped {
		t.Errorf("got %v, dropped %v", items, dropped)
	}
	outbox.Put(5)
	if items, dropped := outbox.Take(t.Context()); !slices.Equal(items, []int{5}) || dropped {
		t.Errorf("got %v, dropped %v", items, dropped)
	}
	outbox.Put(6)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if items, _ := outbox.Take(ended); items != nil {
		t.Errorf("got %v after the end", items)
	}
}
