// With inheritEnv off, a terminal gets its PATH from the shell's start-up files, and so must an agent.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Pane } from "../../src/protocol.gen";
import { write } from "./harness/editor";
import { editor, Story } from "./harness/story";
import type { Window } from "./harness/window";

let window: Window;
const story = new Story("a terminal that inherits nothing", async () => {
  const HOME = story.folder("home");
  write(join(HOME, ".bashrc"), 'PATH="$HOME/tools:$PATH"');
  editor.setSettings({
    "terminal.integrated.inheritEnv": false,
    "terminal.integrated.defaultProfile.linux": "bash",
    "terminal.integrated.env.linux": { HOME, PATH: story.folder("no-programs") },
  });
  window = await story.open();
  await window.showSidebar();
});

story.step("an agent gets the PATH that the shell would have", async () => {
  await window.titleAction("Agents", "New Agent");
  await window.pick("Demo");
  await window.agent("demo-1", "idle").waitFor();
  const [pane] = await story.wilco<Pane[]>("panes");
  const environment = readFileSync(`/proc/${pane?.pid ?? 0}/environ`, "utf8").split("\0");
  assert.match(environment.find((entry) => entry.startsWith("PATH=")) ?? "", /home\/tools:[^:]*no-programs/);
});
