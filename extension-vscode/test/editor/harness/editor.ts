import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { type Browser, chromium } from "playwright-core";
import { PATIENCE_MS, Window } from "./window";

/** What run.ts has prepared. */
export interface Setup {
  chromium: string;
  lab: string;
  codeServer: string;
  /** A folder with the VSIX installed in it. */
  extensions: string;
  shots: string | undefined;
}

const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "chat.disableAIFeatures": true,
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  // Terminals are then drawn as elements that a test can read.
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
};

/** A code-server with a home of its own, a stub model for the real agents, and a browser to see it with. */
export class Editor {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "h")));
  /** The first project. The real agents trust it already. */
  readonly project = this.folder("shop");
  readonly config = join(this.home, ".config/wilco/config.toml");
  private readonly setup = JSON.parse(process.env.WILCO_EDITOR ?? "null") as Setup | null;
  private readonly children: ChildProcess[] = [];
  private readonly windows: Window[] = [];
  private running: { browser: Browser; address: string; model: string; env: NodeJS.ProcessEnv } | undefined;

  /** Starts before the file's first test and ends after its last. `prepare` opens the windows. */
  static forTests(prepare: () => Promise<void>): Editor {
    const editor = new Editor();
    before(() => editor.watched("start", () => editor.start().then(prepare)));
    after(() => editor.stop());
    return editor;
  }

  /** Declares a test that leaves a screenshot if it fails. */
  test(name: string, run: () => Promise<void>): void {
    test(name, () => this.watched(name, run));
  }

  folder(name: string): string {
    const path = join(this.home, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }

  async start(settings: object = {}): Promise<void> {
    const setup = this.prepared;
    const lab = this.launch(setup.lab, ["serve", this.home, this.project], process.env);
    const stub = JSON.parse(await lineOf(lab, /^\{.*/)) as { url: string; env: Record<string, string> };
    const env = { ...stub.env, PATH: [dirname(setup.codeServer), stub.env.PATH].join(delimiter) };

    // VS Code takes PATH from a login shell, which would put this machine's own agents in place of the pinned ones.
    const pinned = { "terminal.integrated.env.linux": { PATH: stub.env.PATH } };
    const data = join(this.home, "data");
    this.write(join(data, "User/settings.json"), JSON.stringify({ ...SETTINGS, ...pinned, ...settings }));
    const disabled = ["telemetry", "update-check", "workspace-trust", "getting-started-override", "proxy"];
    const args = [
      ...[
        "--user-data-dir",
        data,
        "--extensions-dir",
        setup.extensions,
        "--auth",
        "none",
        "--bind-addr",
        "127.0.0.1:0",
      ],
      ...disabled.map((feature) => `--disable-${feature}`),
    ];
    const server = this.launch(setup.codeServer, args, { ...env, EXTENSIONS_GALLERY: "{}" });
    const [address, browser] = await Promise.all([
      lineOf(server, /http:\/\/127\.0\.0\.1:\d+/),
      chromium.launch({ executablePath: setup.chromium, args: ["--disable-gpu", "--disable-quic"] }),
    ]);
    this.running = { browser, address, model: stub.url, env };
  }

  async open(folder = this.project, deviceScaleFactor = 1): Promise<Window> {
    const { browser, address } = this.started;
    const context = await browser.newContext({
      viewport: { width: 1280, height: 860 },
      deviceScaleFactor,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const window = new Window(await context.newPage());
    this.windows.push(window);
    await window.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await window.showSidebar();
    return window;
  }

  /** The program inside the installed VSIX. */
  get binary(): string {
    const { extensions } = this.prepared;
    const installed = readdirSync(extensions).find((name) => name.startsWith("wilco."));
    return join(extensions, installed ?? "", "bin/wilco");
  }

  /** Runs the command line in a project, and returns its JSON. */
  async wilco<T>(args: string[], workspace = this.project): Promise<T> {
    const options = { env: this.started.env, cwd: workspace };
    const { stdout } = await promisify(execFile)(this.binary, ["--json", "--workspace", workspace, ...args], options);
    return JSON.parse(stdout) as T;
  }

  /** Calls the stub model's controls. */
  async model(method: "GET" | "PUT" | "DELETE", path: string): Promise<string> {
    const response = await fetch(this.started.model + path, { method });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status}`);
    return (await response.text()).trim();
  }

  /** How many times the model has been told the text. */
  async heard(text: string): Promise<number> {
    return Number(await this.model("GET", `/heard?text=${encodeURIComponent(text)}`));
  }

  /** Ends what it started. The sandbox ends their descendants, when the last file has run. */
  async stop(): Promise<void> {
    await this.running?.browser.close();
    await Promise.all(this.children.map((child) => (child.kill() ? once(child, "exit") : Promise.resolve())));
  }

  private async watched(name: string, run: () => Promise<void>): Promise<void> {
    try {
      await run();
    } catch (error) {
      const shots = this.setup?.shots;
      for (const [index, { page }] of shots ? this.windows.entries() : []) {
        await page.screenshot({ path: join(shots ?? "", `${name.replace(/\W+/g, "-")}-${index}.png`) });
      }
      throw error;
    }
  }

  private get prepared(): Setup {
    if (!this.setup) throw new Error("Run the editor tests with `npm run test:editor`.");
    return this.setup;
  }

  private get started(): NonNullable<Editor["running"]> {
    if (!this.running) throw new Error("The editor has not started.");
    return this.running;
  }

  private launch(program: string, args: string[], env: NodeJS.ProcessEnv): Readable {
    const child = spawn(program, args, { env, stdio: "pipe" });
    this.children.push(child);
    child.stderr.resume();
    child.on("exit", () => [child.stdout, child.stderr].map((stream) => stream.destroy()));
    return child.stdout;
  }
}

/** The first match in a program's output, the rest of which is thrown away. */
function lineOf(output: Readable, pattern: RegExp): Promise<string> {
  return new Promise((resolve, reject) => {
    createInterface(output).on("line", (line) => {
      const match = pattern.exec(line);
      if (match) resolve(match[0]);
    });
    output.on("close", () => reject(new Error(`The program ended without printing ${String(pattern)}`)));
  });
}
