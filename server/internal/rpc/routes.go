package rpc

import (
	"context"
	"encoding/json"
	"errors"

	"wilco/protocol"
	"wilco/server/internal/hub"
)

type handler func(ctx context.Context, c *call, params *json.RawMessage) (any, error)

type route struct {
	access protocol.Access
	handle handler
}

type handlers map[string]handler

// routes pairs every request of the protocol with its handler. The compiler holds their types equal.
func routes(h *hub.Hub) map[string]route {
	all := handlers{}
	own(all, protocol.Initialize, initialize)
	own(all, protocol.Shutdown, shutdown)
	own(all, protocol.Subscribe, subscribe)
	own(all, protocol.LinkOpen, openLink)

	pass(all, protocol.WindowGet, h.WindowGet)
	pass(all, protocol.WindowPause, h.WindowPause)
	pass(all, protocol.WindowResume, h.WindowResume)

	pass(all, protocol.PaneSpawn, h.PaneSpawn)
	pass(all, protocol.PaneList, h.PaneList)
	pass(all, protocol.PaneRead, h.PaneRead)
	pass(all, protocol.PaneClose, h.PaneClose)
	pass(all, protocol.PaneRename, h.PaneRename)
	pass(all, protocol.PaneRestart, h.PaneRestart)
	pass(all, protocol.PaneExplain, h.PaneExplain)
	pass(all, protocol.PaneSubmit, h.PaneSubmit)
	pass(all, protocol.PaneSetDraftAside, h.PaneSetDraftAside)
	pass(all, protocol.PaneSavedDraft, h.PaneSavedDraft)
	pass(all, protocol.PaneRestoreDraft, h.PaneRestoreDraft)
	pass(all, protocol.PaneDropDraft, h.PaneDropDraft)
	pass(all, protocol.PaneEditDraft, h.PaneEditDraft)

	pass(all, protocol.MessageSend, h.MessageSend)
	pass(all, protocol.MessageBroadcast, h.MessageBroadcast)
	pass(all, protocol.MessageGet, h.MessageGet)
	pass(all, protocol.MessageList, h.MessageList)
	pass(all, protocol.MessageWait, h.MessageWait)
	pass(all, protocol.MessageExplain, h.MessageExplain)
	pass(all, protocol.MessageWithdraw, h.MessageWithdraw)
	pass(all, protocol.MessageResend, h.MessageResend)
	pass(all, protocol.MessageSubmit, h.MessageSubmit)
	pass(all, protocol.MessageDiscard, h.MessageDiscard)
	pass(all, protocol.MessagePasteAnyway, h.MessagePasteAnyway)
	pass(all, protocol.MessageRelease, h.MessageRelease)
	pass(all, protocol.MessageClear, h.MessageClear)
	own(all, protocol.MessageInbox, inbox)
	pass(all, protocol.MessageTaken, h.MessageTaken)

	pass(all, protocol.TaskCreate, h.TaskCreate)
	pass(all, protocol.TaskList, h.TaskList)
	pass(all, protocol.TaskGet, h.TaskGet)
	pass(all, protocol.TaskUpdate, h.TaskUpdate)

	routes := map[string]route{}
	for _, method := range protocol.Signatures() {
		if handle := all[method.Name]; handle != nil {
			routes[method.Name] = route{method.Access, handle}
		}
	}
	return routes
}

// own adds a request that concerns the connection itself.
func own[P, R any](all handlers, method protocol.Method[P, R], handle func(context.Context, *call, P) (R, error)) {
	all[method.Name] = func(ctx context.Context, c *call, raw *json.RawMessage) (any, error) {
		params, err := decode[P](raw)
		if err != nil {
			return nil, err
		}
		return handle(ctx, c, params)
	}
}

// pass adds a request that the hub answers.
func pass[P, R any](all handlers, method protocol.Method[P, R], handle func(context.Context, hub.Caller, P) (R, error)) {
	own(all, method, func(ctx context.Context, c *call, params P) (R, error) { return handle(ctx, c.caller, params) })
}

// decode ignores fields that it does not know, so that a newer client can talk to this server.
func decode[P any](raw *json.RawMessage) (params P, err error) {
	if raw == nil {
		return params, nil
	}
	err = json.Unmarshal(*raw, &params)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return params, protocol.Errorf(protocol.CodeInvalidParams, "the parameter %q must be of type %v", wrong.Field, wrong.Type.Kind())
	} else if err != nil {
		return params, protocol.Errorf(protocol.CodeInvalidParams, "params must be one object, with the fields that the protocol gives")
	}
	return params, nil
}
