import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { DOUBLE_CLICK_MS } from "../../../src/model/clicks";

/** How long any one thing may take on a busy machine. */
export const PATIENCE_MS = 90_000;

type Text = string | RegExp;

/** One editor window, as a person sees it. */
export class Window {
  private readonly frames = new Map<string, string>();

  constructor(readonly page: Page) {}

  async showSidebar(): Promise<void> {
    await eventually(async () => {
      if ((await this.icon.getAttribute("aria-selected")) !== "true") await this.icon.click();
      await this.view("Agents").waitFor({ timeout: 2000 });
    });
    await eventually(() => this.findWebviews());
    await this.panel.locator("main:not(.offline)").waitFor();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.showSidebar();
  }

  /** Drags the sidebar's edge. */
  async narrowSidebar(width: number): Promise<void> {
    const sidebar = this.page.locator(".part.sidebar");
    const { x, y, width: was } = await boxOf(sidebar);
    await this.page.mouse.move(x + was, y + 20);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width, y + 20, { steps: 4 });
    await this.page.mouse.up();
    await eventually(async () => assert.ok(Math.abs((await boxOf(sidebar)).width - width) <= 2));
  }

  /** The names on the terminals' tabs, in the editor area and in the panel. */
  async layout(): Promise<{ editor: string[]; panel: string[] }> {
    const names = async (selector: string) =>
      (await this.page.locator(selector).allInnerTexts()).map((name) => name.trim()).filter(Boolean);
    return { editor: await names(".part.editor .tab"), panel: await names(".terminal-tabs-entry") };
  }

  view(title: string): Locator {
    return this.page.locator(".sidebar .pane", { has: this.page.locator(`.pane-header h3:text-is("${title}")`) });
  }

  /** A row of the Agents view, once its description matches. */
  agent(name: string, description: Text = ""): Locator {
    return this.treeRow("Agents", name, description);
  }

  task(title: string, description: Text = ""): Locator {
    return this.treeRow("Tasks", title, description);
  }

  /** Clicks one of the icons that a tree row shows under the mouse, as a click of its own and not the second of two. */
  async inline(row: Locator, action: string): Promise<void> {
    await pause(DOUBLE_CLICK_MS);
    await row.hover();
    await row.getByRole("button", { name: action }).click();
  }

  /** Clicks an icon in a view's title. */
  async titleAction(title: string, action: string): Promise<void> {
    const header = this.view(title).locator(".pane-header");
    await header.hover();
    await header.getByRole("button", { name: action, exact: true }).click();
  }

  get panel(): FrameLocator {
    return this.webview("wilco.messages");
  }

  get needs(): FrameLocator {
    return this.webview("wilco.needs");
  }

  /** The page that asks whether to start a team, once it has loaded. */
  plan(): Promise<Locator> {
    return eventually(async () => {
      await this.findWebviews();
      assert.ok(this.frames.has("wilco.plan"));
      return this.webview("wilco.plan").locator("main");
    });
  }

  /** A card of the Needs You view that still waits. */
  card(text: Text = ""): Locator {
    return this.needs.locator(".card:not(.stale)", { hasText: text });
  }

  /** Takes the pointer off the sidebar, which lets its cards move. */
  async lookAway(): Promise<void> {
    await this.page.mouse.move(900, 200, { steps: 3 });
  }

  /** A row of the Messages panel, once its badge matches. */
  message(text: Text, badge: Text = ""): Locator {
    return this.panel.locator("article", { hasText: text, has: this.panel.locator(".badge", { hasText: badge }) });
  }

  /** Sends from the panel's box. */
  async send(to: string, body: string): Promise<void> {
    await this.panel.getByLabel("To", { exact: true }).selectOption(to);
    const box = this.panel.getByLabel("Message text");
    await box.fill(body);
    await box.press("Enter");
    await this.panel.locator("textarea:placeholder-shown").waitFor();
  }

  /** The terminal in front in the panel, once it shows the text. */
  terminal(text: Text = ""): Locator {
    return this.page.locator(".part.panel .terminal-wrapper.active .xterm-rows", { hasText: text });
  }

  async screen(): Promise<string> {
    return (await this.terminal().locator("> div").allTextContents()).map((row) => row.trimEnd()).join("\n");
  }

  /** An entry in the panel's list of terminals. */
  tab(name: string): Locator {
    return this.page.locator(".terminal-tabs-entry", { hasText: name });
  }

  /** The number on Wilco's icon in the activity bar. */
  get count(): Locator {
    return this.icon.locator(".badge-content").filter({ hasText: /\d/ });
  }

  async openFile(name: string): Promise<void> {
    await this.page.locator(".command-center-center").click();
    await this.prompt.fill(name);
    await this.pick(name);
    // An editor that had the focus before the palette may still have the class that says so.
    await this.prompt.waitFor({ state: "hidden" });
    await this.page.locator(`.part.editor .monaco-editor[data-uri$="/${name}"] :focus`).waitFor({ state: "attached" });
  }

  /** Clicks an agent's row, and waits for its terminal to take the focus, which would close an open palette. */
  async goTo(row: Locator): Promise<void> {
    await row.click();
    await this.page.locator(".xterm textarea:focus").waitFor({ state: "attached" });
  }

  /** Focuses the terminal in front, and types into it. */
  async type(text: string): Promise<void> {
    await this.page.locator(".part.panel .terminal-wrapper.active textarea").focus();
    await this.page.keyboard.type(text);
  }

  toast(text: Text): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  status(text: Text): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** Runs a command from the palette. */
  async command(title: string): Promise<void> {
    await this.page.locator(".command-center-center").click();
    await this.prompt.fill(`>${title}`);
    await this.pick(title);
  }

  async pick(label: string): Promise<void> {
    await this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
  }

  /** Ticks or unticks an entry of a list that takes several, and accepts the list. */
  async toggle(label: string): Promise<void> {
    await this.page.locator(".quick-input-count", { hasText: "Selected" }).waitFor();
    await this.pick(label);
    await this.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  }

  /** Answers the input box that has the given title. */
  async answer(title: Text, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.prompt.fill(text);
    await this.prompt.press("Enter");
  }

  async confirm(verb: string): Promise<void> {
    await this.page.getByRole("dialog").getByRole("button", { name: verb }).click();
  }

  /** Wilco's icon in the activity bar. */
  get icon(): Locator {
    return this.page.locator(".activitybar").getByRole("tab", { name: /^Wilco/ });
  }

  private webview(id: string): FrameLocator {
    return this.page
      .frameLocator(`iframe.webview.ready[name="${this.frames.get(id) ?? ""}"]`)
      .frameLocator("#active-frame");
  }

  /** Nothing outside a webview's frame says whose it is. */
  private async findWebviews(): Promise<void> {
    this.frames.clear();
    for (const frame of this.page.frames()) {
      const id = await frame.evaluate(() => document.body.id);
      if (id) this.frames.set(id, frame.parentFrame()?.name() ?? "");
    }
    assert.ok(this.frames.has("wilco.messages") && this.frames.has("wilco.needs"));
  }

  private get prompt(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  private treeRow(view: string, label: string, description: Text): Locator {
    return this.view(view)
      .getByRole("treeitem")
      .filter({ has: this.page.locator(".label-name").getByText(label, { exact: true }) })
      .filter({ hasText: description });
  }
}

/** Waits until a check passes, for what the page cannot be asked to wait for. */
export async function eventually<T>(check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(100);
    }
  }
}

export async function boxOf(element: Locator): Promise<{ x: number; y: number; width: number; height: number }> {
  const box = await element.boundingBox();
  assert.ok(box, "the element is not drawn");
  return box;
}
