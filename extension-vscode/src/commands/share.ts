// Commands that send a message, most of them with something from the editor in it.
import * as vscode from "vscode";
import type { Context } from "../context";
import { fenced, type Finding, listFindings, type Lines, reference, versionNote } from "../model/quotes";
import { excerpt, inert, joined, plural } from "../model/text";
import type { AgentRow } from "../views/agents";
import { send } from "./actions";
import { ask, targetFor } from "./prompts";
import type { Commands } from "./register";

/** Writes the text for an agent that works in `cwd`. */
type Quote = (cwd: string | undefined) => string;

export function shareCommands(context: Context): Commands {
  return {
    "wilco.sendMessage": (row?: AgentRow) => compose(context, "a message", undefined, row),

    "wilco.sendSelection": () => {
      const editor = vscode.window.activeTextEditor;
      const selections = (editor?.selections ?? []).filter(({ isEmpty }) => !isEmpty);
      if (!editor || selections.length === 0) throw new Error("Select some text in an editor first.");
      const { document } = editor;
      const parts = selections
        .sort((a, b) => a.start.compareTo(b.start))
        .map((range) => ({ lines: linesOf(range), code: fenced(document.getText(range), document.languageId) }));
      const version = versionOf(document);
      return compose(context, "the selection", (cwd) =>
        parts.map(({ lines, code }) => `${reference(document.fileName, cwd, lines)}${version}\n${code}`).join("\n\n"),
      );
    },

    "wilco.sendFileReference": (clicked?: unknown, selected?: unknown) => {
      const files = filesOf(clicked, selected);
      if (files.length === 0) throw new Error("Open a saved file first, or pick one in the Explorer.");
      const editor = vscode.window.activeTextEditor;
      const selection = editor?.selection.isEmpty === false ? editor.selection : undefined;
      // The Explorer passes a list, and means whole files.
      const document = editor?.document;
      const withLines = selection && !Array.isArray(selected) && document && document.fileName === files[0];
      const [lines, version] = withLines ? [linesOf(selection), versionOf(document)] : [undefined, ""];
      return compose(context, files.length === 1 ? "a file reference" : plural(files.length, "file reference"), (cwd) =>
        files.map((file) => reference(file, cwd, lines) + version).join("\n"),
      );
    },

    "wilco.sendProblems": (clicked?: unknown, selected?: unknown) => {
      const within = clicked instanceof vscode.Uri ? filesOf(clicked, selected) : undefined;
      const findings = findingsIn(within);
      if (findings.length === 0) throw new Error(`There are no errors or warnings ${within ? "there" : "to send"}.`);
      return compose(context, plural(findings.length, "problem"), (cwd) => listFindings(findings, cwd));
    },
  };
}

async function compose(context: Context, subject: string, quote: Quote | undefined, row?: AgentRow): Promise<void> {
  const { address, id, cwd } = await targetFor(context, row);
  const question = { title: `Send ${subject} to ${address}`, prompt: quote ? "Add a note, if you like" : "The text" };
  const sent = await ask(question, (note) => send(context, { to: id, body: joined("\n\n", note, quote?.(cwd)) }));
  const [first, second] = sent;
  const receipt = first && !second ? `${first.to}: ${first.summary}` : `Queued for ${plural(sent.length, "agent")}`;
  vscode.window.setStatusBarMessage(inert(excerpt(receipt, 100)), 6000);
}

function versionOf({ uri: { scheme, query }, isDirty }: vscode.TextDocument): string {
  return versionNote({ scheme, query, dirty: isDirty });
}

/** A selection of whole lines ends at the start of the next, which is no part of it. */
function linesOf({ start, end }: vscode.Range): Lines {
  return { first: start.line + 1, last: end.character === 0 && end.line > start.line ? end.line : end.line + 1 };
}

/** The paths that a menu was opened on, or else that of the active editor. */
function filesOf(clicked: unknown, selected: unknown): string[] {
  const candidates: unknown[] = Array.isArray(selected) && selected.length > 0 ? selected : [clicked];
  const given = candidates.filter((each) => each instanceof vscode.Uri);
  const uris = given.length > 0 ? given : [vscode.window.activeTextEditor?.document.uri];
  return uris.flatMap((uri) => (uri?.scheme === "file" ? [uri.fsPath] : []));
}

/** The errors and warnings in the given files and folders, or everywhere. */
function findingsIn(paths: string[] | undefined): Finding[] {
  const wanted = (file: string) => paths?.some((path) => file === path || file.startsWith(`${path}/`)) ?? true;
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
  const versions = new Map(unsaved.map((document) => [document.uri.toString(), versionOf(document)]));
  return vscode.languages
    .getDiagnostics()
    .filter(([uri]) => uri.scheme === "file" && wanted(uri.fsPath))
    .flatMap(([uri, diagnostics]) =>
      diagnostics
        .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
        .map(({ range, severity, message }) => ({
          path: uri.fsPath,
          line: range.start.line + 1,
          column: range.start.character + 1,
          severity: severity === vscode.DiagnosticSeverity.Error ? "error" : "warning",
          message,
          version: versions.get(uri.toString()) ?? "",
        })),
    );
}
