package holder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net"
	"os"
	"strings"
	"testing"

	"wilco/server/internal/terminal"
	"wilco/server/internal/wire"
)

// frames has one of each kind, with every field that a holder or server may send.
func frames(t testing.TB) (all map[string]json.RawMessage) {
	text, err := os.ReadFile("testdata/frames.json")
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestTheProtocolOnlyGrows(t *testing.T) {
	for name, frame := range map[string]any{"hello": &hello{}, "answer": &answer{}, "spec": &Spec{}, "request": &request{}, "report": &Report{}} {
		decoder := json.NewDecoder(bytes.NewReader(frames(t)[name]))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(frame); err != nil {
			t.Errorf("a running holder's %s is no longer understood: %v", name, err)
		}
	}
	if got := RunOf("secret"); got != "fo4a2u33dwr6" {
		t.Errorf("a running agent's token now leads to %s", got)
	}
}

// Whatever a caller says, and whatever a server asks for after that, the holder comes to the end of it.
func FuzzFrames(f *testing.F) {
	all := frames(f)
	f.Add(string(all["hello"]), string(all["request"]), "")
	f.Add(`{"hook":{"token":"secret","payload":null}}`, `{"erase":{"generation":1,"row":-1,"from":9,"to":-9}}`, "Content-Length: 99999999999\r\n\r\n")
	f.Add(`{"read":{}}`, `{"number":1,"write":{"generation":1,"press":["ctrl+","\u0000"]}}`, "Content-Length: 2\r\n\r\n[]")
	f.Add(`[`, `{"deferKeys":-1}`, strings.Repeat("[", 1<<15))
	f.Fuzz(func(t *testing.T, said, asked, rest string) {
		term, err := terminal.Start(terminal.Spec{Argv: []string{"sh", "-c", "trap '' INT QUIT; exec sleep 1000"}, Env: []string{"PATH=/usr/bin:/bin"}})
		must(t, err)
		defer term.Close()
		h := &holder{server: "/nowhere", run: RunOf(token), spec: Spec{Revive: []string{"true"}}, term: term, ends: make(chan End, 1)}
		for _, role := range []struct {
			frame string
			serve func(net.Conn)
		}{
			{said, func(conn net.Conn) { h.serve(conn.(*net.UnixConn), 1, make(chan struct{}, 1)) }},
			{asked, func(conn net.Conn) { h.obey(h.lead(conn), bufio.NewReader(conn)) }},
		} {
			ours, theirs, err := socketPair()
			must(t, err)
			conn, err := inherit(theirs)
			must(t, err)
			go func() {
				defer ours.Close()
				if wire.WriteFrame(ours, json.RawMessage(role.frame)) != nil {
					_, _ = ours.WriteString(role.frame)
				}
				_, _ = ours.WriteString(rest)
			}()
			role.serve(conn)
		}
		if h.leader != nil {
			t.Error("a server that has gone still leads")
		}
	})
}
