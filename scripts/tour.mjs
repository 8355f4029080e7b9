// The tour of `npm start`: a scratch workspace with two demo agents and a stuck message.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, output, run } from "./setup.mjs";
import { toolsDir } from "./tools.mjs";

const PATIENCE_MS = 30_000;

const README = `# Wilco tour

Open **Wilco** in the activity bar. Its two agents only pretend, and touch no file.

- **reviewer** swallowed the Enter after a message, so nothing has started. Click **Submit**.
- **builder** is in a long turn, with a second message in its own queue. Esc in its terminal ends the turn.

Type half a line in a terminal and send that agent a message, to see the message held.
`;

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

export class Tour {
  scratch = join(toolsDir, "tour");
  folder = join(this.scratch, "wilco-tour");

  constructor(binary, env) {
    this.binary = binary;
    this.env = { ...env, WILCO_HOME: join(this.scratch, "home"), WILCO_DEMO_DIR: join(this.scratch, "demo") };
    this.options = { cwd: this.folder, env: this.env };
  }

  /** Replaces the last tour with a new one. */
  static async stage(binary, env) {
    const tour = new Tour(binary, env);
    tour.stop();
    rmSync(tour.scratch, { recursive: true, force: true });
    mkdirSync(tour.folder, { recursive: true });
    writeFileSync(join(tour.folder, "README.md"), README);

    tour.ask("server", "start", "--workspace", tour.folder);
    tour.ask("spawn", "demo", "--name", "builder");
    tour.ask("spawn", "demo", "--name", "reviewer", "--", "--swallow-enters", "2");
    await tour.send("builder", "Add retries to the uploader (take 600s)", "received_and_started");
    await tour.send("builder", "Then update the changelog", "queued_behind");
    tour.stuck = await tour.send("reviewer", "Please review the uploader", "needs_enter");
    return tour;
  }

  ask(...args) {
    return JSON.parse(output(this.binary, ["--json", ...args], this.options));
  }

  async send(to, text, state) {
    const { id } = this.ask("send", to, text);
    await this.reach(id, state);
    return id;
  }

  async reach(id, state) {
    const deadline = Date.now() + PATIENCE_MS;
    for (let message; (message = this.ask("status", id)).delivery?.state !== state; await sleep(100)) {
      if (Date.now() > deadline) throw new Failure(`the tour's message did not become ${state}: ${message.summary}`);
    }
  }

  get stopCommand() {
    return `WILCO_HOME=${quote(this.env.WILCO_HOME)} ${quote(this.binary)} server stop --workspace ${quote(this.folder)}`;
  }

  stop() {
    if (existsSync(this.folder)) this.ask("server", "stop", "--workspace", this.folder);
  }

  /** Gives the tour in this terminal, and ends it. */
  async narrate() {
    const show = (words, ...args) => {
      console.log(`\n${words}\n\n$ wilco ${args.join(" ")}`);
      if (run(this.binary, args, this.options) !== 0) throw new Failure(`wilco ${args[0]} failed`);
    };
    try {
      show("Two demo agents are running, each in a terminal that Wilco owns.", "panes");
      show("Three messages were typed into them. Only one has started.", "messages");
      show("The reviewer swallowed the Enter, and its message sits in the composer.", "read", "reviewer");
      await pause("Press Enter to submit it.");
      show("In the editor, this is one click.", "submit", this.stuck);
      await this.reach(this.stuck, "received_and_started");
      show("Now it has started, and Wilco can say how it knows.", "explain", this.stuck);
    } finally {
      this.stop();
    }
  }
}

async function pause(prompt) {
  if (!process.stdin.isTTY) return;
  const terminal = createInterface(process.stdin, process.stdout);
  try {
    await terminal.question(`\n${prompt} `);
  } catch {
    throw new Failure("\nThe tour was stopped."); // Ctrl-C or Ctrl-D.
  } finally {
    terminal.close();
  }
}
