import { All, type Pane, type Peer } from "../protocol.gen";
import { paneBadge } from "./badges";

const HERE = "This window";

/** Somewhere that a message can be sent. */
export interface Target {
  address: string;
  /** An address that stays the same when the agent is renamed. */
  id: string;
  /** The heading that it is listed under. */
  group: string;
  state: string;
  /** The agent's folder. A message to all has no single one, and that of another machine is not on this disk. */
  cwd?: string;
}

export function peerAddress(peer: Peer, pane: Pane): string {
  return `${peer.address}/${pane.name}`;
}

/** Reports whether an address is that of a pane in another window. */
export function isElsewhere(address: string): boolean {
  return address.includes("/");
}

export function targetOf(pane: Pane, peer?: Peer): Target {
  const prefix = peer ? `${peer.address}/` : "";
  const group = peer?.address ?? HERE;
  const cwd = peer?.machine ? undefined : pane.cwd;
  return { address: prefix + pane.name, id: prefix + pane.id, group, state: paneBadge(pane).label, cwd };
}

export function targetsOf(panes: Iterable<Pane>, peers: Peer[]): Target[] {
  const here = [...panes].map((pane) => targetOf(pane));
  return [
    ...here,
    ...(here.length > 1 ? [{ address: All, id: All, group: HERE, state: "every agent of this window" }] : []),
    ...peers.flatMap((peer) => peer.panes.map((pane) => targetOf(pane, peer))),
  ];
}

/** Where the send box points: at the agent that was chosen, under its present name, or else at its heir. */
export function aimOf(targets: Target[], { to, target }: { to: string; target?: string }): Target | undefined {
  return targets.find(({ id }) => id === target) ?? targets.find(({ address }) => address === to);
}
