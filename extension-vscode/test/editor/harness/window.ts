import { setTimeout as pause } from "node:timers/promises";
import type { FrameLocator, Locator, Page } from "playwright-core";

/** How long any one thing may take on a busy machine. */
export const PATIENCE_MS = 90_000;

type Text = string | RegExp;

/** One editor window, as a person sees it. */
export class Window {
  constructor(readonly page: Page) {}

  async showSidebar(): Promise<void> {
    await eventually(async () => {
      if ((await this.icon.getAttribute("aria-selected")) !== "true") await this.icon.click();
      await this.view("Agents").waitFor({ timeout: 2000 });
    });
    await this.panel.locator("main:not(.offline)").waitFor();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.showSidebar();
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

  /** Clicks one of the icons that a tree row shows under the mouse. */
  async inline(row: Locator, action: string): Promise<void> {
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
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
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
    await this.page.locator(`.part.editor .monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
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
