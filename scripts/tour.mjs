// The tour of `npm start`: a scratch workspace with three demo agents, a prompt and a stuck message.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, output, run } from "./setup.mjs";
import { toolsDir } from "./tools.mjs";

const PATIENCE_MS = 30_000;

const README = `# Wilco tour

Open **Wilco** in the activity bar. Its three agents only pretend, and touch no file.

- **tester** asks to run a command. Click **Allow** under Needs You.
- **reviewer** swallowed the Enter after a message, so nothing has started. Click **Submit**.
- **builder** is in a long turn, with a second message in its own queue. Esc in its terminal ends the turn.

Type half a line in a terminal and send that agent a message, to see the message held.
`;

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

const toursDir = join(toolsDir, "tours");

export class Tour {
  constructor(binary, env, scratch) {
    this.binary = binary;
    this.scratch = scratch;
    this.folder = join(scratch, "wilco-tour");
    this.env = { ...env, WILCO_HOME: join(scratch, "home"), WILCO_DEMO_DIR: join(scratch, "demo") };
    this.options = { cwd: this.folder, env: this.env };
  }

  /** Starts a tour of its own, beside any that are running, and removes what the ended ones have left. */
  static async stage(binary, env) {
    mkdirSync(toursDir, { recursive: true });
    for (const name of readdirSync(toursDir)) new Tour(binary, env, join(toursDir, name)).removeIfEnded();
    const tour = new Tour(binary, env, mkdtempSync(join(toursDir, "t")));
    mkdirSync(tour.folder, { recursive: true });
    writeFileSync(join(tour.folder, "README.md"), README);

    tour.ask("server", "start", "--workspace", tour.folder);
    tour.ask("spawn", "demo", "--name", "builder");
    tour.ask("spawn", "demo", "--name", "reviewer", "--", "--swallow-enters", "2");
    tour.ask("spawn", "demo", "--name", "tester", "--", "--turn", "1s");
    await tour.send("tester", "Run the tests, and ask permission first", "received_and_started");
    tour.prompt = await until(
      "its prompt",
      () => tour.ask("panes").find(({ prompt }) => prompt?.options.length)?.prompt.id,
    );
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

  reach(id, state) {
    return until(`a message that is ${state}`, () => this.ask("status", id).delivery?.state === state);
  }

  get stopCommand() {
    return `WILCO_HOME=${quote(this.env.WILCO_HOME)} ${quote(this.binary)} server stop --workspace ${quote(this.folder)}`;
  }

  stop() {
    this.ask("server", "stop", "--workspace", this.folder);
    rmSync(this.scratch, { recursive: true, force: true });
  }

  removeIfEnded() {
    // A new one may not have its server yet.
    if (Date.now() - statSync(this.scratch).mtimeMs < PATIENCE_MS) return;
    const status = run(this.binary, ["server", "status", "--workspace", this.folder], {
      env: this.env,
      stdio: "ignore",
    });
    if (status !== 0) rmSync(this.scratch, { recursive: true, force: true });
  }

  /** Gives the tour in this terminal, and ends it. */
  async narrate() {
    const show = (words, ...args) => {
      console.log(`\n${words}\n\n$ wilco ${args.join(" ")}`);
      if (run(this.binary, args, this.options) !== 0) throw new Failure(`wilco ${args[0]} failed`);
    };
    try {
      show("Three demo agents are running, each in a terminal that Wilco owns.", "panes");
      show("The tester waits for a person.", "answer");
      await pause("Press Enter to allow its command.");
      show("In the editor, this is a button.", "answer", this.prompt, "allow");
      show("Four messages were typed into them. Only two have started.", "messages");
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

async function until(what, find) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const found = find();
    if (found) return found;
  }
  throw new Failure(`the tour waited in vain for ${what}`);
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
