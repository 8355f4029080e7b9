// The bodies of messages that are made from what is in the editor.
import { relative, sep } from "node:path";

export interface Lines {
  /** Both count from 1, and both are included. */
  first: number;
  last: number;
}

export interface Finding {
  path: string;
  line: number;
  column: number;
  severity: string;
  message: string;
  /** A {@link versionNote}. */
  version: string;
}

/** Names a file so that an agent in `cwd` finds that very file, and not its twin in another worktree. */
export function reference(path: string, cwd: string | undefined, lines?: Lines): string {
  const name = cwd && path.startsWith(cwd + sep) ? relative(cwd, path) : path;
  if (!lines) return name;
  return lines.first === lines.last ? `${name}:${lines.first}` : `${name}:${lines.first}-${lines.last}`;
}

/** A text in an editor, by the parts of its address. */
export interface Source {
  scheme: string;
  query: string;
  dirty: boolean;
}

/** Says which version of a file some lines are of. It is empty for the one on disk. */
export function versionNote({ scheme, query, dirty }: Source): string {
  if (scheme === "untitled") return " (lines of a new file that is not on disk)";
  const note = (version: string) => ` (lines of ${version}, not of the file on disk)`;
  if (scheme === "git") return note(gitVersion((JSON.parse(query) as { ref: string }).ref));
  if (scheme !== "file") return note(`a version that the editor has from “${scheme}”`);
  return dirty ? note("the unsaved text in the editor") : "";
}

/** The git extension names the index "" or "~", and a side of a conflict by its stage. */
function gitVersion(ref: string): string {
  const [, stage] = /^[~:](\d?):?$/.exec(ref || "~") ?? [];
  if (stage === undefined) return `the version at ${ref}`;
  return stage ? `stage ${stage} in git's index` : "the version in git's index";
}

/** Fences code with more backticks than any run inside it. */
export function fenced(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code.replace(/\r\n/g, "\n").replace(/\n$/, "")}\n${fence}`;
}

export function listFindings(findings: Finding[], cwd: string | undefined): string {
  return findings
    .map(({ path, line, column, severity, message, version }) => {
      return `${reference(path, cwd)}:${line}:${column}: ${severity}: ${message}${version}`;
    })
    .join("\n");
}
