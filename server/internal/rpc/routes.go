package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
)

// A handler takes parameters of its method's type.
type handler func(ctx context.Context, c *call, params any) (any, error)

type route struct {
	protocol.Signature
	handle handler
}

// routes pairs every request of the protocol with its handler: the engine, unless it concerns the connection or waits for git.
func routes() map[string]route {
	own := map[string]handler{
		protocol.Initialize.Name:     typed(protocol.Initialize, initialize),
		protocol.Shutdown.Name:       typed(protocol.Shutdown, shutdown),
		protocol.HandOver.Name:       typed(protocol.HandOver, handOver),
		protocol.Ping.Name:           typed(protocol.Ping, ping),
		protocol.PaneRead.Name:       typed(protocol.PaneRead, readPane),
		protocol.Subscribe.Name:      typed(protocol.Subscribe, subscribe),
		protocol.WindowGet.Name:      typed(protocol.WindowGet, getWindow),
		protocol.MessageSend.Name:    typed(protocol.MessageSend, send),
		protocol.MessageGet.Name:     typed(protocol.MessageGet, getMessage),
		protocol.WindowRefresh.Name:  typed(protocol.WindowRefresh, refreshWindow),
		protocol.WindowWatch.Name:    typed(protocol.WindowWatch, watchPeers),
		protocol.LinkOpen.Name:       typed(protocol.LinkOpen, openLink),
		protocol.PaneSpawn.Name:      typed(protocol.PaneSpawn, spawn),
		protocol.PaneClose.Name:      typed(protocol.PaneClose, closePane),
		protocol.WorktreeAdd.Name:    typed(protocol.WorktreeAdd, addWorktree),
		protocol.WorktreeRemove.Name: typed(protocol.WorktreeRemove, removeWorktree),
		protocol.MessageInbox.Name:   typed(protocol.MessageInbox, inbox),
	}
	routes := map[string]route{}
	for _, method := range protocol.Signatures() {
		if handle := own[method.Name]; handle != nil {
			routes[method.Name] = route{method, handle}
		} else if engine.Handles(method.Name) {
			routes[method.Name] = route{method, func(ctx context.Context, c *call, params any) (any, error) {
				return c.Hub.Call(ctx, c.caller, method.Name, params)
			}}
		}
	}
	return routes
}

// typed has the compiler hold a handler to its method's types.
func typed[P, R any](_ protocol.Method[P, R], handle func(context.Context, *call, P) (R, error)) handler {
	return func(ctx context.Context, c *call, params any) (any, error) { return handle(ctx, c, params.(P)) }
}

// forward makes a request of the engine, as the caller.
func forward[P, R any](ctx context.Context, c *call, method protocol.Method[P, R], params P) (R, error) {
	answer, err := c.Hub.Call(ctx, c.caller, method.Name, params)
	result, _ := answer.(R)
	return result, err
}

func (r route) serve(ctx context.Context, c *call, raw *json.RawMessage) (any, error) {
	params := reflect.New(r.Params)
	if err := decode(raw, params.Interface()); err != nil {
		return nil, err
	}
	return r.handle(ctx, c, params.Elem().Interface())
}

// decode ignores fields that it does not know, so that a newer client can talk to this server.
func decode(raw *json.RawMessage, params any) error {
	if raw == nil {
		return nil
	}
	err := json.Unmarshal(*raw, params)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return core.Invalid("the parameter %q must be of type %v", wrong.Field, wrong.Type.Kind())
	} else if err != nil {
		return core.Invalid("params must be one object, with the fields that the protocol gives")
	}
	return nil
}
