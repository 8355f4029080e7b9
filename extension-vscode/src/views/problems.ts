import * as vscode from "vscode";
import { attempt } from "../commands/register";
import type { Context } from "../context";
import { describeProblem } from "../model/status";
import { inert } from "../model/text";
import type { Problem } from "../protocol.gen";
import { toastsWanted } from "./toasts";

/** Marks each fault in its file and in the Problems view, and raises one toast when it appears. */
export function showProblems({ store }: Context): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection("wilco");
  let known: string[] = [];
  const listener = store.onChange(({ kind }) => {
    if (kind !== "window" && kind !== "reset") return;
    const { problems } = store.window;
    diagnostics.clear();
    diagnostics.set(problems.flatMap((p) => (p.file ? [[vscode.Uri.file(p.file), [diagnosticOf(p)]] as const] : [])));

    // A file that is being edited goes from one fault to the next. One toast covers them all.
    const subject = (problem: Problem) => problem.file ?? problem.message;
    const fresh = problems.find((problem) => !known.includes(subject(problem)));
    known = problems.map(subject);
    if (fresh && toastsWanted()) void attempt(() => announce(fresh));
  });
  return vscode.Disposable.from(diagnostics, listener);
}

export async function openProblem(problem: Problem): Promise<void> {
  if (!problem.file) return;
  const { start } = rangeOf(problem);
  await vscode.window.showTextDocument(vscode.Uri.file(problem.file), { selection: new vscode.Range(start, start) });
}

async function announce(problem: Problem): Promise<void> {
  const choices = problem.file ? ["Open File"] : [];
  if (await vscode.window.showErrorMessage(inert(describeProblem(problem)), ...choices)) await openProblem(problem);
}

function diagnosticOf(problem: Problem): vscode.Diagnostic {
  return Object.assign(new vscode.Diagnostic(rangeOf(problem), problem.message), { source: "Wilco" });
}

function rangeOf({ line = 1 }: Problem): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);
}
