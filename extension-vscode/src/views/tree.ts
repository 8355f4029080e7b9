import * as vscode from "vscode";
import type { Handover } from "../terminals/handover";

export interface Tree<Row> extends vscode.Disposable {
  view: vscode.TreeView<Row>;
  refresh(): void;
}

/** A tree view that leaves the focus with a terminal that has just been given it. */
export function createTree<Row>(
  id: string,
  handover: Handover,
  childrenOf: (row: Row | undefined) => Row[],
  itemOf: (row: Row) => vscode.TreeItem,
): Tree<Row> {
  const changed = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<Row>(id, {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      // Holds a refresh that began before the handover.
      getChildren: (row) => handover.over().then(() => childrenOf(row)),
      getTreeItem: itemOf,
    },
  });
  return {
    view,
    // Better not begun than held: during a refresh, a row's buttons do not know their row.
    refresh: () => void handover.over().then(() => changed.fire(undefined)),
    dispose: () => void vscode.Disposable.from(view, changed).dispose(),
  };
}
