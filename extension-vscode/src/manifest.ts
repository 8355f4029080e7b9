import type * as vscode from "vscode";

/** The parts of package.json that the code reads, so that it need not repeat them. */
export interface Manifest {
  version: string;
  contributes: { commands: { command: string }[]; terminal: { profiles: { id: string }[] } };
}

export function manifestOf(extension: vscode.ExtensionContext): Manifest {
  return extension.extension.packageJSON as Manifest;
}
