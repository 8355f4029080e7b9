import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, test, type TestContext } from "node:test";
import { Editor, type Setup } from "./editor";
import type { Window } from "./window";

const setup = process.env.WILCO_EDITOR;
if (!setup) throw new Error("Run the editor tests with `npm run test:editor`.");

/** An editor is slow to start, so every story uses this one. */
export const editor = new Editor(JSON.parse(setup) as Setup);
let started: Promise<void> | undefined;
after(() => editor.stop());

/** Steps that build on each other, with folders, windows and servers of their own. The first failure ends them. */
export class Story {
  readonly project: string;
  private readonly steps: [name: string, run: () => Promise<void>][] = [];
  private readonly windows: [folder: string, window: Window][] = [];

  /** `prepare` opens the windows. */
  constructor(
    private readonly name: string,
    prepare: () => Promise<void>,
  ) {
    this.project = this.folder("shop");
    test(name, (context) => this.tell(context, prepare));
  }

  step(name: string, run: () => Promise<void>): void {
    this.steps.push([name, run]);
  }

  folder(name: string): string {
    const path = join(editor.projects, slug(this.name), name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  async open(folder = this.project, address?: string): Promise<Window> {
    const window = await editor.open(folder, address);
    this.windows.push([folder, window]);
    return window;
  }

  wilco<T>(...args: string[]): Promise<T> {
    return editor.wilco<T>(this.project, args);
  }

  private async tell(context: TestContext, prepare: () => Promise<void>): Promise<void> {
    await (started ??= editor.start());
    await editor.forgetLayout();
    editor.setSettings();
    editor.configure("");
    try {
      for (const [name, run] of [["the window opens", prepare] as const, ...this.steps]) {
        const step = { passed: false };
        await context.test(name, async () => {
          await run();
          step.passed = true;
        });
        if (step.passed) continue;
        await this.describe(context);
        return await this.photograph(name);
      }
    } finally {
      for (const [, { page }] of this.windows) await page.close();
      for (const folder of new Set(this.windows.map(([folder]) => folder)))
        await editor.wilco(folder, ["server", "stop"]);
    }
  }

  /** Puts both sides in the log, since a run in CI leaves nothing else to look at. */
  private async describe(context: TestContext): Promise<void> {
    for (const [folder, { page }] of this.windows) {
      if (page.isClosed()) continue;
      const shown = await page.locator(".sidebar, .notifications-toasts, .xterm-rows").allInnerTexts();
      context.diagnostic(`${folder} shows:\n${shown.join("\n")}`);
      context.diagnostic(`Its server has: ${await editor.wilco(folder, ["panes"]).then(JSON.stringify, String)}`);
    }
  }

  /** Takes a screenshot of each window, if a folder was named for them. */
  async photograph(step: string): Promise<void> {
    const { shots } = editor.setup;
    if (!shots) return;
    for (const [index, [, { page }]] of this.windows.entries()) {
      if (page.isClosed()) continue;
      await page.screenshot({ path: join(shots, `${slug(`${this.name} ${step}`)}-${index}.png`) });
    }
  }
}

function slug(words: string): string {
  return words.replace(/\W+/g, "-");
}
