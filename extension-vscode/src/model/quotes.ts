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
}

/** Names a file so that an agent in `cwd` finds that very file, and not its twin in another worktree. */
export function reference(path: string, cwd: string | undefined, lines?: Lines): string {
  const name = cwd && path.startsWith(cwd + sep) ? relative(cwd, path) : path;
  if (!lines) return name;
  return lines.first === lines.last ? `${name}:${lines.first}` : `${name}:${lines.first}-${lines.last}`;
}

/** Fences code with more backticks than any run inside it. */
export function fenced(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code.replace(/\r\n/g, "\n").replace(/\n$/, "")}\n${fence}`;
}

export function listFindings(findings: Finding[], cwd: string | undefined): string {
  return findings
    .map(({ path, line, column, severity, message }) => {
      return `${reference(path, cwd)}:${line}:${column}: ${severity}: ${message}`;
    })
    .join("\n");
}
