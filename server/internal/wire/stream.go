package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"reflect"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"wilco/protocol"
)

// An oversized frame's id is looked for in its first bytes, if they come soon.
const (
	headBytes = 512
	headWait  = time.Second
)

// stream needs no lock for its writers: a frame is one Write, and a net.Conn does not interleave those.
type stream struct {
	net.Conn
	in *bufio.Reader
}

// ClientStream frames the client's end of a connection.
func ClientStream(conn net.Conn) jsonrpc2.ObjectStream {
	return stream{conn, bufio.NewReader(conn)}
}

func (s stream) WriteObject(message any) error { return WriteFrame(s.Conn, message) }

func (s stream) ReadObject(message any) error { return ReadFrame(s.in, math.MaxInt64, message) }

type serverStream struct {
	stream
	limit func() int
}

// ServerStream frames the server's end of a connection. It answers a frame
// that is malformed or longer than limit with a refusal, and reads on. Only a
// bad header ends the connection, since the next frame cannot be found.
func ServerStream(conn net.Conn, limit func() int) jsonrpc2.ObjectStream {
	return serverStream{stream{conn, bufio.NewReader(conn)}, limit}
}

func (s serverStream) ReadObject(message any) error {
	for {
		length, err := readHeader(s.in)
		if errors.Is(err, errHeader) {
			s.refuse(nil, jsonrpc2.CodeParseError, err.Error())
		}
		if err != nil {
			return err
		}
		if limit := s.limit(); length > int64(limit) {
			if err := s.skip(length, limit); err != nil {
				return err
			}
			continue
		}
		body, err := readBody(s.in, length)
		if err != nil {
			return err
		}
		if s.decode(body, message) {
			return nil
		}
	}
}

func (s serverStream) skip(length int64, limit int) error {
	_ = s.SetReadDeadline(time.Now().Add(headWait))
	head, _ := s.in.Peek(int(min(length, headBytes)))
	_ = s.SetReadDeadline(time.Time{})
	s.refuse(head, int64(protocol.CodeLimit), fmt.Sprintf(
		"the request is %d bytes and the limit is %d (limits.frame_bytes); send less", length, limit))
	_, err := io.CopyN(io.Discard, s.in, length)
	return err
}

func (s serverStream) decode(body []byte, message any) bool {
	err := json.Unmarshal(body, message)
	if err == nil {
		return true
	}
	reflect.ValueOf(message).Elem().SetZero() // Nothing of this frame may show in the next.
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		s.refuse(body, jsonrpc2.CodeParseError, "the frame is not JSON: "+err.Error())
	} else {
		s.refuse(body, jsonrpc2.CodeInvalidRequest, "a frame must hold one request, with a method and a whole number or a string for its id")
	}
	return false
}

// refuse answers the request that begins with head, by its id if that can be made out.
func (s serverStream) refuse(head []byte, code int64, reason string) {
	var id json.RawMessage
	if found := gjson.GetBytes(head[:min(len(head), headBytes)], "id"); json.Valid([]byte(found.Raw)) {
		id = json.RawMessage(found.Raw)
	}
	// If the peer is gone, the next read says so.
	_ = s.WriteObject(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc2.Error{Code: code, Message: reason}})
}
