import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { type BrowserContext, chromium, type Page } from "playwright-core";
import { parseEnvironment } from "../../../src/client/shell";
import type { Pane } from "../../../src/protocol.gen";
import { PATIENCE_MS, Window } from "./window";

/** What run.ts has prepared. */
export interface Setup {
  chromium: string;
  lab: string;
  codeServer: string;
  /** The editor's command, for installing into `extensions`. */
  installer: string;
  vsix: string;
  /** That of the first release, for `npm run release-check`. */
  firstVsix: string | undefined;
  /** A folder with the VSIX installed in it. */
  extensions: string;
  /** A folder with the wilco command installed in it. */
  programs: string;
  /** The program, built as an older release. */
  older: string;
  shots: string | undefined;
}

const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "security.workspace.trust.enabled": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  // Terminals are then drawn as elements that a test can read.
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
};

const ADDRESS = /http:\/\/127\.0\.0\.1:\d+/;

interface Stub {
  url: string;
  env: Record<string, string>;
}

/** A code-server with a home of its own, a stub model for the real agents, and a browser to see it with. */
export class Editor {
  private readonly children: ChildProcess[] = [];
  private readonly home = realpathSync(mkdtempSync(join(tmpdir(), "h")));
  /** The real agents trust this folder already. */
  readonly projects = join(this.home, "projects");
  private stub!: Stub;
  private address!: string;
  private browser: BrowserContext | undefined;

  constructor(readonly setup: Setup) {}

  async start(): Promise<void> {
    const { setup, home } = this;
    mkdirSync(this.projects, { recursive: true });
    const served = await this.launch(setup.lab, ["serve", home, this.projects, "all"], process.env, /^\{.*/);
    this.stub = JSON.parse(served) as Stub;

    const { args, env } = this.codeServer("data");
    // code-server gives up if its start takes 10 s, so the browser must not compete with it.
    this.address = await this.launch(setup.codeServer, args, { ...this.stub.env, ...env }, ADDRESS);
    // With a profile on disk, only the first window has to fetch and compile the workbench.
    this.browser = await chromium.launchPersistentContext(join(home, "browser"), {
      executablePath: setup.chromium,
      args: ["--disable-gpu", "--disable-quic"],
      viewport: { width: 1280, height: 860 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    this.browser.setDefaultTimeout(PATIENCE_MS);
  }

  /** Starts a second editor as the job of a new shell pane, and returns its address. It ends with that pane's server. */
  async startInPane(workspace: string): Promise<string> {
    const { args, env } = this.codeServer("second");
    write(join(this.home, "second/User/settings.json"), JSON.stringify(SETTINGS));
    const command = [...Object.entries(env).map((pair) => pair.join("=")), this.setup.codeServer, ...args];
    await this.wilco(workspace, ["spawn", "shell", "--name", "desk", "--", "-c", 'env "$@"; exit', "sh", ...command]);
    for (const end = Date.now() + PATIENCE_MS; ; await setTimeout(200)) {
      const { text } = await this.wilco<{ text: string }>(workspace, ["read", "desk"]);
      const address = ADDRESS.exec(text);
      if (address) return address[0];
      if (Date.now() > end) throw new Error(`The editor did not start: ${text}`);
    }
  }

  /** Replaces the user's settings with the tests' own and these. */
  setSettings(settings: object = {}): void {
    // VS Code takes PATH from a login shell, which would put this machine's own agents in place of the pinned ones.
    const pinned = { "terminal.integrated.env.linux": { PATH: this.stub.env.PATH } };
    write(join(this.home, "data/User/settings.json"), JSON.stringify({ ...SETTINGS, ...pinned, ...settings }));
  }

  /** Writes a file in Wilco's configuration folder. */
  configure(text: string, file = "config.toml"): void {
    write(join(this.home, ".config/wilco", file), text);
  }

  /** Codex asks for no permission in a folder that is only below one that it trusts. */
  trustInCodex(folder: string): void {
    appendFileSync(
      join(this.home, ".codex/config.toml"),
      `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`,
    );
  }

  /** Drops what VS Code keeps in the browser for all windows, such as the panel's size. */
  async forgetLayout(): Promise<void> {
    const page = await this.newPage();
    const devTools = await page.context().newCDPSession(page);
    await devTools.send("Storage.clearDataForOrigin", { origin: this.address, storageTypes: "indexeddb" });
    await page.close();
  }

  async open(folder: string, address = this.address): Promise<Window> {
    const window = new Window(await this.newPage());
    await window.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    return window;
  }

  /** Runs the command line in a workspace, and returns its JSON. */
  async wilco<T>(workspace: string, args: string[], program = join(this.setup.programs, "wilco")): Promise<T> {
    const options = { env: this.stub.env, cwd: workspace };
    const { stdout } = await promisify(execFile)(program, ["--json", "--workspace", workspace, ...args], options);
    return JSON.parse(stdout) as T;
  }

  /** Runs the command line on another machine, which has Wilco's files in a folder of its own. */
  async wilcoOn<T>(machine: string, workspace: string, ...args: string[]): Promise<T> {
    const options = { env: { ...this.stub.env, WILCO_HOME: join(this.home, machine) }, cwd: workspace };
    const { stdout } = await promisify(execFile)(join(this.setup.programs, "wilco"), ["--json", ...args], options);
    return JSON.parse(stdout) as T;
  }

  /** Serves a relay's folder until the editor stops. */
  async serveRelay(folder: string): Promise<void> {
    await this.launch(join(this.setup.programs, "wilco"), ["relay", "serve", folder], this.stub.env, /listens/);
  }

  /** Runs the command line as a pane's agent would, with the environment of its process. */
  async wilcoAs({ pid = 0, cwd }: Pane, ...args: string[]): Promise<void> {
    const env = parseEnvironment(readFileSync(`/proc/${pid}/environ`, "utf8"));
    await promisify(execFile)(join(this.setup.programs, "wilco"), args, { env, cwd });
  }

  /** Calls the stub model's controls. */
  async model(method: "GET" | "PUT" | "DELETE", path: string, body?: object): Promise<string> {
    const response = await fetch(this.stub.url + path, { method, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status}`);
    return (await response.text()).trim();
  }

  /** How many times the model has been told the text. */
  async heard(text: string): Promise<number> {
    return Number(await this.model("GET", `/heard?text=${encodeURIComponent(text)}`));
  }

  /** Ends what it started. The sandbox ends their descendants. */
  async stop(): Promise<void> {
    await this.browser?.close();
    await Promise.all(this.children.map((child) => (child.kill() ? once(child, "exit") : Promise.resolve())));
  }

  private codeServer(data: string): { args: string[]; env: Record<string, string> } {
    const { codeServer, extensions } = this.setup;
    return {
      args: [
        ...["--user-data-dir", join(this.home, data), "--extensions-dir", extensions],
        ...["--auth", "none", "--bind-addr", "127.0.0.1:0"],
        ...["telemetry", "update-check", "getting-started-override", "proxy"].map((feature) => `--disable-${feature}`),
      ],
      env: { PATH: [dirname(codeServer), this.stub.env.PATH].join(delimiter), EXTENSIONS_GALLERY: "{}" },
    };
  }

  private newPage(): Promise<Page> {
    if (!this.browser) throw new Error("The editor has not started.");
    return this.browser.newPage();
  }

  /** Starts a program, and returns the first match in its output. */
  private launch(program: string, args: string[], env: NodeJS.ProcessEnv, ready: RegExp): Promise<string> {
    const child = spawn(program, args, { env, stdio: "pipe" });
    this.children.push(child);
    let lastWords = "";
    child.stderr.on("data", (text: Buffer) => (lastWords = text.toString()));
    return new Promise((resolve, reject) => {
      createInterface(child.stdout).on("line", (line) => {
        const match = ready.exec(line);
        if (match) resolve(match[0]);
      });
      child.on("exit", () => {
        reject(new Error(`${program} ended as it started: ${lastWords}`));
        // Its descendants would hold them open.
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
      });
    });
  }
}

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
