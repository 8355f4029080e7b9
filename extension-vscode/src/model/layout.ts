import type { Pane } from "../protocol.gen";

/** How many agents get a tab unasked: those of a team, or all in a window that has no layout yet. */
const FIRST_TABS = 8;

export function isRunning(pane: Pane): boolean {
  return !pane.lost && pane.activity !== "exited";
}

/** Reports a pane whose agent did not end of its own accord, so that its last screen has nothing to explain. */
export function isResumable(pane: Pane | undefined): boolean {
  return !!(pane?.lost ?? pane?.stopped);
}

export function firstTabs(panes: Iterable<Pane>): Pane[] {
  return [...panes].filter(isRunning).slice(0, FIRST_TABS);
}

export function firstLayout(panes: Iterable<Pane>): { pane: string; active: boolean }[] {
  return firstTabs(panes).map((pane, index) => ({ pane: pane.id, active: index === 0 }));
}

/** What a tab shows. Each run of an agent gets a tab once, and a tab cannot change its name. */
export function tabKey(pane: Pane): string {
  return `${pane.pid ?? 0} ${pane.name}`;
}
