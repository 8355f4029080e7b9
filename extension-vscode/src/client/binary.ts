import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Report } from "../model/team";
import { EnvPane, EnvSocket, EnvToken, EnvWorkspace, type Pane } from "../protocol.gen";
import { Refusal } from "./connection";

export type Environment = Record<string, string | undefined>;

/** An editor that was opened from inside a pane inherits these, and must not use them. */
export const PANE_VARIABLES: readonly string[] = [EnvPane, EnvSocket, EnvToken, EnvWorkspace];

export function asPerson(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PANE_VARIABLES.includes(name)));
}

/** The `wilco` program, as used on one workspace. */
export class Binary {
  readonly env = asPerson(process.env);

  constructor(
    readonly path: string,
    readonly workspace: string,
  ) {}

  /** Starts the server unless it is running, and returns the path of its socket. */
  async startServer(): Promise<string> {
    const server = JSON.parse(await this.run(["server", "start"], this.env)) as { socket: string };
    return server.socket;
  }

  /** Replaces the server with this program's, which resumes any lost agents in the given environment. */
  async restartServer(env: Environment): Promise<void> {
    await this.run(["server", "restart"], asPerson(env));
  }

  /** Replaces the server, and starts no agent. */
  async upgradeServer(): Promise<void> {
    await this.run(["server", "restart", "--no-resume"], this.env);
  }

  async version(): Promise<string> {
    return (JSON.parse(await this.run(["--version"], this.env)) as { version: string }).version;
  }

  async stopServer(): Promise<void> {
    await this.run(["server", "stop"], this.env);
  }

  /** What the workspace's wilco.toml would start, in the given environment. */
  planTeam(env: Environment): Promise<Report> {
    return this.up(["--dry-run"], env);
  }

  /** Trusts the file and starts its team, unless the file has changed since its plan gave that digest. */
  startTeam(digest: string, env: Environment): Promise<Report> {
    return this.up(["--approve", digest], env);
  }

  /** Returns the panes that it has ended. */
  async stopTeam(): Promise<Pane[]> {
    return JSON.parse(await this.run(["down"], this.env)) as Pane[];
  }

  /** A tab evicts an earlier one with the same `viewer`. */
  attachArgs(pane: string, viewer: string): string[] {
    return ["attach", pane, "--workspace", this.workspace, "--viewer", viewer];
  }

  /** The pane in arguments that `attachArgs` made. */
  attachedPane(args: string | readonly string[] | undefined): string | undefined {
    const [pane, viewer] = [args?.[1], args?.at(-1)];
    return pane && viewer && String(args) === String(this.attachArgs(pane, viewer)) ? pane : undefined;
  }

  /** An agent may outlive its folder, and nothing can be started in one that is gone. */
  existingFolder(cwd: string): string {
    return [cwd, this.workspace].find(existsSync) ?? "/";
  }

  private async up(flags: string[], env: Environment): Promise<Report> {
    const { stdout, failure } = await this.execute(["up", ...flags], asPerson(env));
    // A refusal comes with the file's mistakes, or with each member's error.
    if (failure && !(failure instanceof Refusal)) throw failure;
    return JSON.parse(stdout) as Report;
  }

  private async run(verb: string[], env: Environment): Promise<string> {
    const { stdout, failure } = await this.execute(verb, env);
    if (failure) throw failure;
    return stdout;
  }

  private async execute(verb: string[], env: Environment): Promise<{ stdout: string; failure?: Error }> {
    const args = [...verb, "--workspace", this.workspace, "--json"];
    // Whatever stays in the terminal session of a pane is that pane, and this editor may have been started in one.
    const child = spawn(this.path, args, { env, cwd: this.existingFolder(this.workspace), detached: true });
    await once(child, "spawn").catch((error: unknown) => {
      const { code } = error as NodeJS.ErrnoException;
      throw new Error(`Cannot run ${this.path} (${code}). Check wilco.path, or install Wilco again.`);
    });
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (child.exitCode === 0) return { stdout };
    const ending = `wilco ${verb.join(" ")} ended with ${child.signalCode ?? child.exitCode}.`;
    return { stdout, failure: refusalIn(stdout) ?? new Error(stderr.trim() || ending) };
  }
}

function refusalIn(output: string): Refusal | undefined {
  try {
    const { error } = JSON.parse(output) as { error: { code: number; message: string } };
    return new Refusal(error.code, error.message);
  } catch {
    return undefined;
  }
}
