// Finds an editor for `npm start` and runs it in a profile of its own, apart from the user's.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Failure, output } from "./setup.mjs";
import { codeServer, toolsDir, which } from "./tools.mjs";

export const DESKTOP_EDITORS = ["code", "code-insiders", "codium", "code-oss", "cursor", "windsurf"];

/** A new profile would otherwise cover the tour with welcome pages. */
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
};

/** Returns the best editor that this machine has or can install, or throws Unavailable. */
export function findEditor() {
  const desktop = DESKTOP_EDITORS.map(which).find(opensHere);
  if (desktop) return new Desktop(basename(desktop), [desktop]);
  const own = which("code-server");
  if (own) return new Browser("code-server", [own]);

  // conda-forge's launcher splits arguments at spaces, and needs its Node first on the agents' PATH.
  const prefix = dirname(dirname(codeServer()));
  return new Browser("code-server", [join(prefix, "bin/node"), join(prefix, "share/code-server/out/node/entry.js")]);
}

function opensHere(program) {
  if (!program) return false;
  // Under Remote SSH or WSL, `code` only forwards to the user's own window and ignores a profile.
  const forwards = program.includes("/remote-cli/") || (process.env.WSL_DISTRO_NAME && program.startsWith("/mnt/"));
  const display = process.platform === "darwin" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (!forwards && display) return true;
  console.log(`Passing over ${program}: ${forwards ? "it belongs to a remote window" : "there is no display"}.`);
  return false;
}

class Editor {
  constructor(name, [program, ...args]) {
    this.name = name;
    this.program = program;
    this.profile = join(toolsDir, "profiles", name);
    this.args = [...args, "--user-data-dir", this.profile, "--extensions-dir", join(this.profile, "extensions")];

    const settings = join(this.profile, "User", "settings.json");
    mkdirSync(dirname(settings), { recursive: true, mode: 0o700 });
    if (!existsSync(settings)) writeFileSync(settings, JSON.stringify(SETTINGS, null, 2));
  }

  install(vsix, env) {
    console.log(`Installing the extension into a ${this.name} profile at ${this.profile}`);
    output(this.program, [...this.args, "--install-extension", vsix, "--force"], { env });
  }
}

class Desktop extends Editor {
  staysOpen = true;

  constructor(...args) {
    super(...args);
    if (process.getuid() === 0) this.args.push("--no-sandbox"); // Electron does not start as root without it.
  }

  open(folder, env, flags) {
    output(this.program, [...this.args, ...flags, "--new-window", folder], { env });
    console.log(`Opened ${folder} in ${this.name}.`);
  }
}

class Browser extends Editor {
  staysOpen = false;
  password = randomBytes(12).toString("hex");

  constructor(...args) {
    super(...args);
    // In a file, the password shows in no process list and no agent's environment.
    const config = join(this.profile, "config.yaml");
    writeFileSync(config, `bind-addr: 127.0.0.1:0\nauth: password\npassword: "${this.password}"\n`, { mode: 0o600 });
    this.args.push("--config", config);
  }

  /** Serves the editor until Ctrl-C. */
  async open(folder, env, flags) {
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-getting-started-override"];
    // These would override the file, or hand the folder to another code-server.
    const overrides = /^(PORT|PASSWORD|HASHED_PASSWORD|CODE_SERVER_HOST|VSCODE_IPC_HOOK_CLI)$/;
    const server = spawn(this.program, [...this.args, ...flags, ...quiet], {
      env: Object.fromEntries(Object.entries(env).filter(([name]) => !overrides.test(name))),
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.kill());

    let lastWords = "";
    server.stderr.on("data", (text) => (lastWords = text.toString()));
    let address;
    createInterface(server.stdout).on("line", (line) => {
      if (address) return;
      address = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (!address) return;
      console.log(`\n  Open      ${address}?folder=${encodeURIComponent(folder).replaceAll("%2F", "/")}`);
      console.log(`  Password  ${this.password}\n\nCtrl-C stops the editor.`);
    });
    await once(server, "exit");
    if (!address && !server.killed) throw new Failure(`code-server did not start: ${lastWords.trim()}`);
  }
}
