// `npm start [FOLDER]`: builds Wilco and opens it in an editor, on that folder or on a tour.
import { statSync } from "node:fs";
import { findEditor } from "./editors.mjs";
import { callersPath, Failure, main, prepare } from "./setup.mjs";
import { Unavailable } from "./tools.mjs";
import { Tour } from "./tour.mjs";

function folderOf(args) {
  if (args.length > 1) throw new Failure("usage: npm start [FOLDER]");
  if (args.length === 0) return undefined;
  const folder = callersPath(args[0]);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Failure(`${folder} is not a folder`);
  return folder;
}

/** This environment, less what npm added to it and the identity of a pane that this may run in. */
function ownEnvironment() {
  const borrowed = /^(npm_|INIT_CWD$|WILCO_(WORKSPACE|SOCKET|PANE|TOKEN)$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !borrowed.test(name)));
  return { ...env, PATH: env.PATH.replace(/^([^:]*node_modules\/\.bin:)+[^:]*node-gyp-bin:/, "") };
}

async function withoutEditor(reason, binary, folder, env) {
  if (folder) console.log(`\nTo run an agent with no editor, in ${folder}:\n  ${binary} run claude`);
  else await (await Tour.stage(binary, env)).narrate();
  console.log(`
No editor was opened: ${reason}.
For the sidebar, install VS Code (https://code.visualstudio.com) and put its \`code\` command on PATH,
or, on a machine with no display, micromamba. Then run \`npm start\` again.`);
}

await main(async (args) => {
  const folder = folderOf(args);
  const env = ownEnvironment();
  prepare();
  console.log("Building Wilco. The first time takes a few minutes.");
  const { binary, pack } = await import("./build.mjs");
  const vsix = await pack();

  let editor;
  try {
    editor = findEditor();
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return withoutEditor(error.message, binary, folder, env);
  }
  editor.install(vsix, env);
  if (folder) return editor.open(folder, env, []);

  const tour = await Tour.stage(binary, env);
  console.log("\nThree demo agents are running. Open Wilco in the activity bar, and see what needs you.");
  try {
    await editor.open(tour.folder, tour.env, ["--disable-workspace-trust"]);
  } finally {
    if (editor.staysOpen) console.log(`To end the tour:\n  ${tour.stopCommand}`);
    else tour.stop();
  }
});
