// `npm run install:editor [EDITOR]` builds the extension and installs it in the user's own editor.
// `npm run install:cli [FOLDER]` builds the wilco command and copies it to a folder on PATH.
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { DESKTOP_EDITORS } from "./editors.mjs";
import { callersPath, Failure, main, prepare, run } from "./setup.mjs";
import { which } from "./tools.mjs";

const EDITORS = [...DESKTOP_EDITORS, "code-server"];

async function builder() {
  prepare();
  console.log("Building Wilco. The first time takes a few minutes.");
  return import("./build.mjs");
}

function editorCommand(name) {
  if (name?.includes("/")) return callersPath(name);
  const candidates = name ? [name] : EDITORS;
  const found = candidates.map(which).find(Boolean);
  if (found) return found;
  throw new Failure(
    `found no ${candidates.join(", ")} on PATH; give the path of your editor's command, ` +
      "or run `npm run package` and choose “Extensions: Install from VSIX…” in the editor",
  );
}

const installers = {
  async editor(name) {
    const editor = editorCommand(name);
    const vsix = await (await builder()).pack();
    if (run(editor, ["--install-extension", vsix, "--force"]) !== 0) {
      throw new Failure(`${editor} did not install ${vsix}`);
    }
    console.log(`\nInstalled with ${editor}. Reload its windows, and open Wilco in the activity bar.`);
  },

  async cli(chosen) {
    const folder = chosen ? callersPath(chosen) : join(homedir(), ".local", "bin");
    const program = join(folder, "wilco");
    const { binary, compile } = await builder();
    compile();
    try {
      mkdirSync(folder, { recursive: true });
      // A program that is running cannot be written to, but it can be replaced.
      copyFileSync(binary, `${program}.partial`);
      renameSync(`${program}.partial`, program);
    } catch (error) {
      throw new Failure(`cannot write to ${folder} (${error.code}); name another: npm run install:cli FOLDER`);
    }
    console.log(`\nInstalled ${program}.`);

    const found = which("wilco");
    if (!process.env.PATH.split(delimiter).some((entry) => resolve(entry) === folder)) {
      console.log(`${folder} is not on PATH. Add it in your shell's start-up file.`);
    } else if (found !== program) {
      console.log(`${found} comes before it on PATH.`);
    }
  },
};

await main(([what, argument, ...extra]) => {
  if (extra.length > 0) throw new Failure("usage: npm run install:editor [EDITOR] | npm run install:cli [FOLDER]");
  return installers[what](argument);
});
