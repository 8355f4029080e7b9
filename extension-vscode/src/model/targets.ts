import { All, type Pane, type Peer } from "../protocol.gen";
import { paneBadge } from "./badges";

/** Somewhere that a message can be sent. */
export interface Target {
  address: string;
  /** The heading that it is listed under. */
  group: string;
  state: string;
  /** The agent's folder. A message to all has no single one. */
  cwd?: string;
}

export function peerAddress(peer: Peer, pane: Pane): string {
  return `${peer.address}/${pane.name}`;
}

/** Reports whether an address is that of a pane in another window. */
export function isElsewhere(address: string): boolean {
  return address.includes("/");
}

export function targetsOf(panes: Iterable<Pane>, peers: Peer[]): Target[] {
  const group = "This window";
  const target = (pane: Pane, address: string, heading: string): Target => ({
    address,
    group: heading,
    state: paneBadge(pane).label,
    cwd: pane.cwd,
  });
  const here = [...panes].map((pane) => target(pane, pane.name, group));
  return [
    ...here,
    ...(here.length > 1 ? [{ address: All, group, state: "every agent of this window" }] : []),
    ...peers.flatMap((peer) => peer.panes.map((pane) => target(pane, peerAddress(peer, pane), peer.address))),
  ];
}
