import { createHash } from "node:crypto";
import * as vscode from "vscode";
import type { Binary } from "../client/binary";
import { firstLayout, isRunning, tabKey } from "../model/layout";
import type { Store } from "../model/store";
import type { Pane } from "../protocol.gen";
import { focus } from "./focus";
import { Handover } from "./handover";
import { isStrayShell } from "./stray-shell";

/** A terminal tab that the person has open, or had when its agent or the window went away. */
interface Place {
  pane: string;
  /** The editor group that holds it; absent for the panel. */
  column?: vscode.ViewColumn;
  /** It was the active terminal. */
  active?: boolean;
}

const LAYOUT = "tabs";
/** Whether the window had terminals besides the agents' tabs. */
const OTHERS = "otherTerminals";
/** A window that closes takes its editors down first. That must not be saved as a move. */
const SAVE_DELAY_MS = 300;

/**
 * The terminal tabs of the agents. Each is a transient terminal that runs `wilco attach`: VS Code's own
 * restore would lose the agent's keyboard and mouse modes, so tabs are made anew from a saved layout.
 */
export class Tabs {
  readonly handover = new Handover();
  private readonly killed = new vscode.EventEmitter<Pane>();
  /** Gives the pane whose tab the person has killed. */
  readonly onKilled = this.killed.event;
  /** Undefined until this workspace has had a layout. */
  private places: Place[] | undefined;
  /** The key that each pane last got a tab for. One that ended by itself, or was evicted, gets no second. */
  private readonly opened = new Map<string, string>();
  private readonly replaced = new WeakSet<vscode.Terminal>();
  /** Tabs that are on their way to an editor group, and so cannot be found in one yet. */
  private readonly arriving = new WeakSet<vscode.Terminal>();
  /** Set until the layout is back, in a window that had no other terminal. */
  private expectsStray: boolean;
  /** The tabs that are opening together. The one in front meanwhile is not the person's choice. */
  private opening: vscode.Terminal[] = [];
  private readonly memory: vscode.Memento;
  /** Names this window to the holders. A reload keeps it, and so evicts the tabs that it left behind. */
  private readonly viewer: string;
  private saving: NodeJS.Timeout | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly store: Store,
    private readonly binary: Binary,
    { workspaceState, storageUri }: vscode.ExtensionContext,
  ) {
    this.memory = workspaceState;
    this.places = workspaceState.get<Place[]>(LAYOUT);
    this.expectsStray = workspaceState.get(OTHERS) === false;
    // Each window that is open on a workspace at one time has a storage folder of its own.
    this.viewer = `editor-${createHash("sha256").update(String(storageUri)).digest("hex").slice(0, 8)}`;
    this.listeners = vscode.Disposable.from(
      store.onChange(({ kind }) => {
        if (kind === "status" || kind === "reset" || kind === "panes") this.reconcile();
      }),
      vscode.window.onDidCloseTerminal((terminal) => this.onClosed(terminal)),
      vscode.window.onDidOpenTerminal(() => this.saveSoon()),
      vscode.window.onDidChangeActiveTerminal(() => this.saveSoon()),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => (opened.length > 0 ? this.save() : this.saveSoon())),
    );
  }

  /** Brings a running pane's tab to the front, opening one if need be. */
  show(pane: Pane): void {
    this.handover.begin(focus(this.tabOf(pane.id) ?? this.open(pane, this.placeOf(pane))));
  }

  /** Gives some running panes a tab each, with the first in front. */
  async showAll(panes: Pane[]): Promise<void> {
    const tabs = panes.map((pane) => this.tabOf(pane.id) ?? this.open(pane, this.placeOf(pane)));
    for (const tab of tabs) tab.show(true);
    // Each comes to the front as it opens.
    await Promise.all(tabs.map((tab) => tab.processId));
    if (!tabs[0]?.exitStatus) tabs[0]?.show(true);
  }

  /** Describes a tab for VS Code to open wherever the person asked for a terminal. */
  profile(pane: Pane): vscode.TerminalProfile {
    this.placeOf(pane);
    const opening = vscode.window.onDidOpenTerminal((terminal) => {
      if (this.paneOf(terminal) !== pane.id) return;
      opening.dispose();
      this.handover.begin(focus(terminal));
    });
    return new vscode.TerminalProfile(this.options(pane));
  }

  /** The id of the pane that a terminal shows. */
  paneOf(terminal: vscode.Terminal | undefined): string | undefined {
    const options = terminal?.creationOptions;
    return options && "shellArgs" in options ? this.binary.attachedPane(options.shellArgs) : undefined;
  }

  dispose(): void {
    clearTimeout(this.saving);
    this.opening = [];
    this.listeners.dispose();
  }

  private tabOf(pane: string): vscode.Terminal | undefined {
    return vscode.window.terminals.find(
      (terminal) => this.paneOf(terminal) === pane && !terminal.exitStatus && !this.replaced.has(terminal),
    );
  }

  private placeOf(pane: Pane): Place {
    const places = (this.places ??= []);
    let place = places.find((each) => each.pane === pane.id);
    if (!place) places.push((place = { pane: pane.id }));
    this.saveSoon();
    return place;
  }

  private options(pane: Pane): vscode.TerminalOptions {
    this.opened.set(pane.id, tabKey(pane));
    // VS Code sets this only for a terminal that starts visible, and withholds its link commands until then.
    void vscode.commands.executeCommand("setContext", "terminalHasBeenCreated", true);
    return {
      name: pane.name,
      iconPath: new vscode.ThemeIcon("hubot"),
      shellPath: this.binary.path,
      shellArgs: this.binary.attachArgs(pane.id, this.viewer),
      // Links to files are looked up from here. Nothing else of the tab's surroundings reaches the agent.
      cwd: this.binary.existingFolder(pane.cwd),
      env: this.binary.env,
      strictEnv: true,
      isTransient: true,
      // Shown as soon as it exists. Python's extension types a command into each terminal that starts visible.
      hideFromUser: true,
    };
  }

  private open(pane: Pane, { column }: Place): vscode.Terminal {
    const tab = vscode.window.createTerminal({
      ...this.options(pane),
      location: column ? { viewColumn: column, preserveFocus: true } : undefined,
    });
    if (column) this.arriving.add(tab);
    return tab;
  }

  /** Gives every running pane of the layout a tab: after a reload, a return of its agent or a rename. */
  private reconcile(): void {
    if (!this.store.connected) return;
    const before = this.places;
    this.places = (before ?? firstLayout(this.store.panes.values())).filter(({ pane }) => this.store.panes.has(pane));
    if (!before && this.places.length > 0) void vscode.commands.executeCommand("workbench.view.extension.wilco");
    if (this.places.length !== before?.length) this.saveSoon();

    let front = vscode.window.activeTerminal;
    let lastInPanel: vscode.Terminal | undefined;
    const tabs: vscode.Terminal[] = [];
    for (const place of this.places) {
      const pane = this.store.panes.get(place.pane);
      if (!pane || !isRunning(pane) || !this.retire(pane)) continue;
      const tab = this.open(pane, place);
      tab.show(true);
      tabs.push(tab);
      if (place.active) front = tab;
      if (!place.column) lastInPanel = tab;
    }
    this.expectsStray &&= this.opened.size > 0;
    if (tabs.length === 0) return;
    this.opening = tabs;
    // Each tab comes to the front as it opens, and so does the shell that VS Code puts in an empty panel.
    void Promise.all(tabs.map((tab) => tab.processId)).then(async () => {
      if (this.expectsStray && lastInPanel) await this.closeStrayShell();
      this.expectsStray = false;
      for (const tab of [lastInPanel, front]) if (tab && !tab.exitStatus && !this.replaced.has(tab)) tab.show(true);
      // The editor has yet to say which is active now.
      setTimeout(() => {
        if (this.opening !== tabs) return;
        this.opening = [];
        this.saveSoon();
      }, SAVE_DELAY_MS);
    });
  }

  private others(): vscode.Terminal[] {
    const isHidden = ({ creationOptions: options }: vscode.Terminal) =>
      "hideFromUser" in options && options.hideFromUser;
    return vscode.window.terminals.filter((each) => !this.paneOf(each) && !isHidden(each) && !this.replaced.has(each));
  }

  private async closeStrayShell(): Promise<void> {
    const [only, second] = this.others();
    if (!only || second || !(await isStrayShell(only))) return;
    this.replaced.add(only);
    only.dispose();
  }

  /** Closes the pane's tab if it is out of date, and reports whether the pane needs a new one. */
  private retire(pane: Pane): boolean {
    const tab = this.tabOf(pane.id);
    // Tabs outlive a restart of the extension host.
    if (tab && !this.opened.has(pane.id)) this.opened.set(pane.id, tabKey(pane));
    if (this.opened.get(pane.id) === tabKey(pane)) return false;
    if (tab?.creationOptions.name === pane.name) {
      // A tab follows a restart by itself. Until the agent is up, it may still be one that is ending with the last.
      if (pane.activity !== "starting") this.opened.set(pane.id, tabKey(pane));
      return false;
    }
    if (tab) {
      this.replaced.add(tab);
      tab.dispose();
    }
    return true;
  }

  private onClosed(terminal: vscode.Terminal): void {
    const pane = this.paneOf(terminal);
    const reason = terminal.exitStatus?.reason;
    if (reason === vscode.TerminalExitReason.Shutdown) this.dispose();
    else this.saveSoon();
    if (pane && reason === vscode.TerminalExitReason.Process) this.reconcile();
    if (!pane || reason !== vscode.TerminalExitReason.User || this.replaced.has(terminal)) return;

    this.places = this.places?.filter((place) => place.pane !== pane);
    const shown = this.store.panes.get(pane);
    if (this.store.connected && shown) this.killed.fire(shown);
  }

  private saveSoon(): void {
    this.saving ??= setTimeout(() => {
      this.saving = undefined;
      this.save();
    }, SAVE_DELAY_MS);
  }

  private save(): void {
    // A tab that is closed before its process starts never reports one.
    const settled = this.opening.length === 0 || this.opening.some((tab) => tab.exitStatus);
    for (const place of this.places ?? []) {
      const tab = this.tabOf(place.pane);
      if (!tab) continue;
      const column = columnOf(tab);
      if (column) this.arriving.delete(tab);
      if (this.arriving.has(tab)) continue;
      place.column = column;
      if (settled) place.active = tab === vscode.window.activeTerminal;
    }
    void this.memory.update(LAYOUT, this.places);
    if (!this.expectsStray) void this.memory.update(OTHERS, this.others().length > 0);
  }
}

/** The API ties an editor tab to its terminal by nothing but the name. */
function columnOf(terminal: vscode.Terminal): vscode.ViewColumn | undefined {
  return vscode.window.tabGroups.all.find((group) =>
    group.tabs.some((tab) => tab.input instanceof vscode.TabInputTerminal && tab.label === terminal.name),
  )?.viewColumn;
}
