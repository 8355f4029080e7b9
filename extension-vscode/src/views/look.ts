import * as vscode from "vscode";
import type { Badge, Tone } from "../model/badges";

/** The colours are the manifest's, so the panel has the same ones and a theme can change them. */
export function colourOf(tone: Tone): vscode.ThemeColor {
  return new vscode.ThemeColor(`wilco.${tone}`);
}

export function iconOf({ icon, tone }: Pick<Badge, "icon" | "tone">): vscode.ThemeIcon {
  return new vscode.ThemeIcon(tone === "working" ? `${icon}~spin` : icon, colourOf(tone));
}
