import type * as vscode from "vscode";
import type { Binary } from "./client/binary";
import type { Session } from "./client/session";
import type { Store } from "./model/store";
import type { Tabs } from "./terminals/tabs";

/** What every view and command works with. */
export interface Context {
  extension: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  binary: Binary;
  store: Store;
  session: Session;
  tabs: Tabs;
}
