import * as vscode from "vscode";
import { offer } from "../commands/offers";
import type { Context } from "../context";
import { describeProblem } from "../model/status";
import type { Problem } from "../protocol.gen";
import { toastsWanted } from "./toasts";

/** Marks each fault in its file and in the Problems view, and raises one toast when it appears. */
export function showProblems(context: Context): vscode.Disposable {
  const { store } = context;
  const diagnostics = vscode.languages.createDiagnosticCollection("wilco");
  let known: string[] = [];
  const listener = store.onChange(({ kind }) => {
    if (kind !== "window" && kind !== "reset") return;
    const { problems } = store.window;
    markProblems(diagnostics, problems);

    // A file that is being edited goes from one fault to the next. One toast covers them all.
    const fresh = problems.find((problem) => !known.includes(subject(problem)));
    known = problems.map(subject);
    if (fresh && toastsWanted()) announce(context, fresh);
  });
  return vscode.Disposable.from(diagnostics, listener);
}

export function markProblems(diagnostics: vscode.DiagnosticCollection, problems: Problem[]): void {
  diagnostics.clear();
  diagnostics.set(problems.flatMap((p) => (p.file ? [[vscode.Uri.file(p.file), [diagnosticOf(p)]] as const] : [])));
}

export async function openProblem(problem: Problem): Promise<void> {
  if (!problem.file) return;
  const { start } = rangeOf(problem);
  await vscode.window.showTextDocument(vscode.Uri.file(problem.file), { selection: new vscode.Range(start, start) });
}

function subject(problem: Problem): string {
  return problem.file ?? problem.message;
}

function announce(context: Context, problem: Problem): void {
  const now = () => context.store.window.problems.find((each) => subject(each) === subject(problem));
  offer(context, {
    level: "Error",
    text: describeProblem(problem),
    stands: () => !!now(),
    buttons: problem.file ? { "Open File": () => openProblem(now() ?? problem) } : {},
  });
}

function diagnosticOf(problem: Problem): vscode.Diagnostic {
  return Object.assign(new vscode.Diagnostic(rangeOf(problem), problem.message), { source: "Wilco" });
}

function rangeOf({ line = 1 }: Problem): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);
}
