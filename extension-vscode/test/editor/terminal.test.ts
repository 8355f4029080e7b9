// An agent's tab behaves as VS Code's own terminals do. A shell pane shows what reaches the program.
import assert from "node:assert/strict";
import { join } from "node:path";
import { write } from "./harness/editor";
import { Story } from "./harness/story";
import { eventually, type Window } from "./harness/window";

let window: Window;
const story = new Story("the terminal", async () => {
  write(join(story.project, "cart.json"), "{\n}\n");
  await story.wilco("spawn", "shell", "--name", "plain");
  await story.wilco("spawn", "demo", "--name", "builder");
  window = await story.open();
  await window.showSidebar();
  await window.terminal(/[$#] /).waitFor();
});

story.step("the program sees the size of its tab", async () => {
  const agrees = async () => {
    const rows = await window.terminal().locator("> div").count();
    await window.type("clear; stty size\n");
    await window.terminal(new RegExp(`^${rows} \\d+`)).waitFor({ timeout: 2000 });
    return rows;
  };
  const before = await eventually(agrees);
  await window.command("View: Toggle Maximized Panel");
  await eventually(async () => assert.ok((await agrees()) > before));
  await window.command("View: Toggle Maximized Panel");
});

story.step("a path in the output is a link", async () => {
  await window.type("clear; echo cart.json:$((1 + 1))\n");
  await window.terminal("cart.json:2").waitFor();
  await window.command("Terminal: Open Last Local File Link");
  await window.status("Ln 2, Col 1").waitFor();
});

story.step("a new tab has the scrollback, and reports the mouse as the program asked", async () => {
  await window.type("seq -f 'line %g.' 300; printf '\\033[?1000h\\033[?1006h'; cat -v\n");
  await window.terminal("line 300.").waitFor();
  await story.wilco("rename", "plain", "renamed");
  await window.tab("renamed").waitFor();
  await window.tab("plain").waitFor({ state: "hidden" });
  await window.terminal("line 300.").click({ force: true });
  await window.terminal(/\[<0;\d+;\d+M/).waitFor();

  await window.command("Terminal: Scroll to Top");
  await window.terminal("line 1.").waitFor();
});

story.step("a paste of several lines stays one unsent draft", async () => {
  await window.goTo(window.agent("builder", "idle"));
  await window.terminal("Ask for anything").waitFor();
  await window.page.evaluate(() => navigator.clipboard.writeText("größe\n寿司"));
  await window.type("");
  await window.page.keyboard.press("Control+Shift+V");
  await window.terminal(/❯ größe\s+寿\s*司/).waitFor();
  await window.agent("builder", /idle · (typing|draft)/).waitFor();
});

story.step("the key for who needs you works in a terminal, and goes to a blocked agent's card", async () => {
  await window.page.keyboard.press("Control+u");
  await window.type("ask permission and take 100ms\n");
  await window.agent("builder", "blocked").waitFor();
  await window.status("1 needs you").waitFor();
  await window.goTo(window.agent("renamed"));
  await window.terminal("line ").waitFor();
  await window.type("");
  await window.page.keyboard.press("Control+Alt+j");
  const card = window.card("echo only pretending");
  await card.and(window.needs.locator(":focus")).waitFor();
  await card.getByRole("button", { name: "Show Terminal" }).click();
  await window.terminal("ask permission").waitFor();
});

story.step("an ordinary terminal splits off an agent's, and has wilco on PATH", async () => {
  await window.command("Terminal: Split Terminal");
  await window.terminal(/[$#] /).click({ force: true });
  await window.page.keyboard.type("wilco panes\n");
  await window.terminal(/builder\s+demo\s+blocked/).waitFor();
  await window.terminal("Allow").waitFor();
});
