package relay

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

const (
	// MaxPayload holds the longest body that may go to another machine, with every byte escaped.
	MaxPayload = 8 << 20
	dialTime   = 5 * time.Second
	// pingEvery finds a connection that has died in silence, as in sleep, at the third ping.
	pingEvery = 10 * time.Second
	writeTime = 30 * time.Second
)

// ErrUnreachable marks a relay that may well be back by itself.
var ErrUnreachable = errors.New("cannot be reached")

// Conn is one connection to a relay. It never connects again, so it has no buffer from which old packets could come late.
type Conn struct {
	*nats.Conn
	// Alive ends, with the cause, once anything may have gone missing: the connection has ended, or we fell behind.
	Alive context.Context
}

// Dial connects to any of the relay's addresses, for as long as ctx lasts. Its error names the cause.
func (j Join) Dial(ctx context.Context) (*Conn, error) {
	failures := make([]error, len(j.Addresses))
	for _, at := range rand.Perm(len(j.Addresses)) {
		conn, err := j.dial(ctx, j.Addresses[at])
		if err == nil {
			return conn, nil
		}
		failures[at] = j.explain(j.Addresses[at], err)
	}
	for _, err := range failures {
		if !errors.Is(err, ErrUnreachable) {
			return nil, err
		}
	}
	return nil, failures[0]
}

func (j Join) dial(ctx context.Context, address string) (_ *Conn, err error) {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer func() {
		if err != nil {
			hangUp(err)
		}
	}()
	roots, untrusted := trust(j.Certificate)
	key, badKey := nkeys.FromSeed([]byte(j.Key))
	if err := cmp.Or(untrusted, badKey); err != nil {
		return nil, err
	}
	public, _ := key.PublicKey() // It fails only for a bad seed.
	dialer := &dialer{ctx: ctx}
	conn, err := nats.Connect("tls://"+address,
		nats.Name(j.Machine), nats.Nkey(public, key.Sign), nats.Secure(&tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}),
		nats.SetCustomDialer(dialer), nats.SkipHostLookup(), nats.IgnoreDiscoveredServers(), nats.NoReconnect(), nats.NoEcho(),
		nats.Timeout(dialTime), nats.PingInterval(pingEvery), nats.FlusherTimeout(writeTime), nats.ReconnectOnFlusherError(),
		nats.ClosedHandler(func(c *nats.Conn) { hangUp(c.LastError()) }), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { hangUp(err) }),
	)
	if err != nil {
		return nil, cmp.Or(dialer.err, err)
	}
	context.AfterFunc(ctx, conn.Close)
	if err := j.try(conn); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return &Conn{conn, ctx}, nil
}

var errSmallPayload = errors.New("small payload")

// try finds what the relay would otherwise say only later, by dropping things.
func (j Join) try(conn *nats.Conn) error {
	if conn.MaxPayload() < MaxPayload {
		return errSmallPayload
	}
	own, err := conn.SubscribeSync(Subject(j.Machine, "", j.Machine))
	if err == nil {
		err = cmp.Or(own.Unsubscribe(), conn.FlushTimeout(dialTime))
	}
	return cmp.Or(conn.LastError(), err)
}

// A dialer's connection ends with its context, which frees a write that is stuck. It keeps its error, which NATS does not.
type dialer struct {
	ctx context.Context
	err error
}

func (d *dialer) Dial(network, address string) (conn net.Conn, _ error) {
	if conn, d.err = (&net.Dialer{Timeout: dialTime}).DialContext(d.ctx, network, address); d.err == nil {
		context.AfterFunc(d.ctx, func() { _ = conn.Close() })
	}
	return conn, d.err
}

func (j Join) explain(address string, err error) error {
	fault := func(format string, args ...any) error {
		return fmt.Errorf("the relay at %s "+format, append([]any{address}, args...)...)
	}
	again := fmt.Sprintf("`wilco relay add DIR %s` makes a new join file", j.Machine)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, otherHost := errors.AsType[x509.HostnameError](err)
	switch {
	case errors.Is(err, nats.ErrPermissionViolation):
		return fault("knows this key as another machine's, not as %s's; copy the join file again", j.Machine)
	case errors.Is(err, nats.ErrAuthorization):
		return fault("does not know %s's key: the machine was removed, or the key is for another relay; %s", j.Machine, again)
	case otherHost:
		return fault("has a certificate for another address; use one that `wilco relay init` was given")
	case badCertificate:
		return fault("has a certificate other than the one in the join file; if the relay was set up anew, %s", again)
	case errors.Is(err, nats.ErrSecureConnWanted), errors.Is(err, nats.ErrNkeysNotSupported):
		return fault("does not use TLS and keys, so no key was sent to it; start it with the configuration that `wilco relay init` wrote")
	case errors.Is(err, nats.ErrNoInfoReceived):
		return fault("is some other program than a NATS server; check the port")
	case errors.Is(err, errSmallPayload):
		return fault("would drop long messages; set its max_payload to %dMB", MaxPayload>>20)
	}
	return fault("%w: %s", ErrUnreachable, whyUnreachable(err))
}

// whyUnreachable leaves out our own port, which would make each attempt's error a new one.
func whyUnreachable(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name cannot be looked up"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, nats.ErrTimeout) {
		return "it does not answer"
	}
	switch errno, _ := errors.AsType[syscall.Errno](err); {
	case errno == syscall.ECONNREFUSED:
		return "nothing listens there; is `wilco relay serve` running?"
	case errno != 0:
		return errno.Error()
	case errors.Is(err, io.EOF):
		return "it hung up"
	}
	return strings.TrimPrefix(err.Error(), "nats: ")
}
