import { basename } from "node:path";
import * as vscode from "vscode";
import type { Context } from "../context";
import { describePane, describePeer, explainPane, markOf, paneTraits } from "../model/agents";
import { agentDepth, paneBadge, type Tone } from "../model/badges";
import { needsOf } from "../model/needs";
import type { Store } from "../model/store";
import { peerAddress } from "../model/targets";
import { joined } from "../model/text";
import type { ClosedPane, Pane, Peer, Window } from "../protocol.gen";
import { colourOf, iconOf } from "./look";
import { createTree } from "./tree";

/** A row of the Agents view, which is also what its commands are given. */
export type AgentRow =
  | { kind: "pane"; pane: Pane }
  | { kind: "savedDraft"; pane: Pane }
  | { kind: "closed"; panes: ClosedPane[] }
  | { kind: "closedPane"; pane: ClosedPane }
  | { kind: "peer"; peer: Peer }
  | { kind: "peerPane"; peer: Peer; pane: Pane };

const { None, Expanded } = vscode.TreeItemCollapsibleState;
const scheme = "wilco-badge";

export function showAgents({ store, session, tabs }: Context): vscode.Disposable {
  const tree = createTree<AgentRow>(
    "wilco.agents",
    tabs.handover,
    (row) => (row ? childrenOf(row) : rootsOf(store)),
    (row) => itemOf(row, store),
  );
  const { view } = tree;
  session.watchPeers("agents", view.visible);
  const visibility = view.onDidChangeVisibility(({ visible }) => session.watchPeers("agents", visible));
  const listener = store.onChange(({ kind }) => {
    if (kind === "tasks") return;
    const count = needsOf(store).length;
    // The container shows the sum of its views' badges, and this view exists before any is opened.
    view.badge = count > 0 ? { value: count, tooltip: `${count} waiting for you` } : undefined;
    if (kind === "messages") return;
    view.description = store.connected && store.window.paused ? "delivery paused" : "";
    tree.refresh();
  });
  const decorations = vscode.window.registerFileDecorationProvider({ provideFileDecoration: decorationOf });
  return vscode.Disposable.from(tree, visibility, listener, decorations);
}

function rootsOf({ connected, panes, window }: Store): AgentRow[] {
  if (!connected) return [];
  return [
    ...[...panes.values()].map((pane) => ({ kind: "pane" as const, pane })),
    ...window.peers.filter((peer) => peer.panes.length > 0).map((peer) => ({ kind: "peer" as const, peer })),
    ...(window.closed ? [{ kind: "closed" as const, panes: window.closed }] : []),
  ];
}

function childrenOf(row: AgentRow): AgentRow[] {
  if (row.kind === "peer") return row.peer.panes.map((pane) => ({ kind: "peerPane", peer: row.peer, pane }));
  if (row.kind === "closed") return row.panes.map((pane) => ({ kind: "closedPane", pane }));
  return row.kind === "pane" && row.pane.savedDraft ? [{ kind: "savedDraft", pane: row.pane }] : [];
}

function itemOf(row: AgentRow, { window }: Store): vscode.TreeItem {
  switch (row.kind) {
    case "pane":
      return {
        ...paneItem(row.pane, window),
        // VS Code keeps a row that it knows collapsed, which would hide the draft.
        id: row.pane.savedDraft ? `${row.pane.id} open` : row.pane.id,
        contextValue: paneTraits(row.pane),
        collapsibleState: row.pane.savedDraft ? Expanded : None,
        command: { command: "wilco.showAgent", title: "Show Terminal", arguments: [row] },
      };
    case "savedDraft":
      return {
        id: `${row.pane.id} draft`,
        label: "Draft set aside",
        iconPath: new vscode.ThemeIcon("note"),
        tooltip: "Restore puts it back in the composer, unsent.",
        contextValue: "savedDraft",
      };
    case "closed":
      return { id: "closed", label: "Recently Closed", collapsibleState: Expanded };
    case "closedPane":
      return closedItem(row.pane, window);
    case "peer":
      return peerItem(row.peer);
    case "peerPane":
      return {
        ...paneItem(row.pane, { ...window, workspace: row.peer.workspace }),
        id: peerAddress(row.peer, row.pane),
        contextValue: "peerPane",
      };
  }
}

function peerItem(peer: Peer): vscode.TreeItem {
  const place = joined(":", peer.machine, peer.workspace);
  const description = describePeer(peer, vscode.env.language);
  const machineIcon = peer.lastSeen ? "vm-outline" : "vm-active";
  return {
    id: place,
    label: peer.address,
    description,
    iconPath: new vscode.ThemeIcon(peer.machine ? machineIcon : "window"),
    tooltip: `${place}\n${description}`,
    collapsibleState: Expanded,
  };
}

function closedItem(
  { id, name, agent, cwd, closedAt, savedDraft }: ClosedPane,
  { workspace }: Window,
): vscode.TreeItem {
  return {
    id: `${id} closed`,
    label: name,
    description: joined(" · ", "closed", savedDraft && "draft saved", cwd !== workspace && `in ${basename(cwd)}`),
    iconPath: iconOf({ icon: "history", tone: "quiet" }),
    tooltip: `${name} (${agent})\nClosed ${new Date(closedAt).toLocaleString(vscode.env.language)}\n${cwd}`,
    contextValue: joined(" ", "ended", savedDraft && "closedDraft"),
  };
}

function paneItem(pane: Pane, window: Window) {
  const badge = paneBadge(pane);
  const description = describePane(pane, window);
  const depth = agentDepth(pane.delivery, window.deepQueue);
  const tone = depth?.deep ? "warning" : badge.tone;
  const urgent = tone === "warning" || tone === "error";
  const mark = markOf(pane, depth, urgent);
  return {
    label: pane.name,
    description,
    iconPath: iconOf(badge),
    tooltip: explainPane(pane, window),
    resourceUri: vscode.Uri.from({ scheme, path: `/${pane.id}`, query: mark, fragment: urgent ? tone : "" }),
    accessibilityInformation: { label: joined(", ", pane.name, description) },
  };
}

/** A row's address holds its decoration, so a change of state needs no event of its own. */
function decorationOf(uri: vscode.Uri): vscode.FileDecoration | undefined {
  if (uri.scheme !== scheme || !uri.query) return undefined;
  return { badge: uri.query, color: uri.fragment ? colourOf(uri.fragment as Tone) : undefined };
}
