package mcp

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/internal/client"
)

func addPaneTools(box toolbox) {
	add(box, &sdk.Tool{
		Name: "panes", Title: "List agents", Annotations: reads,
		Description: "List the agents that you can message, in this window, in others and on other machines, with what each is doing and which one is you.",
	}, listPanes)
	add(box, paneWaitTool, waitForPanes)
	add(box, spawnTool, box.caller.spawn)
}

// paneRow is a pane as another agent sees it.
type paneRow struct {
	Name     string            `json:"name"`
	Agent    string            `json:"agent"`
	Activity protocol.Activity `json:"activity"`
	Detail   string            `json:"detail,omitempty"`
	Error    string            `json:"error,omitempty"`
	Cwd      string            `json:"cwd"`
	Branch   string            `json:"branch,omitempty"`
	// NeedsPerson reports a prompt or an error that waits for them.
	NeedsPerson bool `json:"needsPerson,omitempty"`
	Waiting     int  `json:"waiting,omitempty"`
	You         bool `json:"you,omitempty"`
	// AwaySince is when a pane's machine was last seen. A message waits for it.
	AwaySince time.Time `json:"awaySince,omitzero"`
}

func rowFor(p protocol.Pane) paneRow {
	return paneRow{
		Name: p.Name, Agent: cmp.Or(p.Foreground, p.Agent), Activity: p.Activity, Detail: p.Detail, Error: p.Error,
		Cwd: cmp.Or(p.Folder, p.Cwd), Branch: p.Branch, NeedsPerson: !p.NeedsSince.IsZero(), Waiting: p.Waiting, AwaySince: p.LastSeen,
	}
}

type panesResult struct {
	Panes []paneRow `json:"panes"`
	// Profiles are what spawn can start.
	Profiles []string `json:"profiles"`
	Next     string   `json:"next"`
}

func listPanes(ctx context.Context, conn *client.Client, _ struct{}) (panesResult, error) {
	result := panesResult{Panes: []paneRow{}, Profiles: []string{}, Next: "Give a name to send as it stands here, or a profile to spawn."}
	panes, err := client.Call(ctx, conn, protocol.PaneList, protocol.Empty{})
	if err != nil {
		return result, err
	}
	window, err := client.FreshWindow(ctx, conn)
	if err != nil {
		return result, err
	}
	for _, pane := range panes {
		row := rowFor(pane)
		row.You = pane.ID == conn.Server().Pane
		result.Panes = append(result.Panes, row)
	}
	for _, peer := range window.Peers {
		for _, pane := range peer.Panes {
			pane.Name = peer.Address + "/" + pane.Name
			result.Panes = append(result.Panes, rowFor(pane))
		}
	}
	for _, agent := range window.Agents {
		if !agent.PersonOnly || conn.Server().Pane == "" {
			result.Profiles = append(result.Profiles, agent.Name)
		}
	}
	return result, nil
}
