// `npm run package`: writes this machine's VSIX to dist/, or with --all, a VSIX and an archive for each platform.
// `npm run build` stops before packing, which is all that debugging the extension needs.
import { Failure, main, prepare } from "./setup.mjs";

const modes = {
  "": ({ pack }) => pack(),
  "--all": ({ release }) => release(),
  "--build-only": ({ compile, bundle }) => {
    compile();
    return bundle({ minify: false });
  },
};

await main(async (args) => {
  const mode = args.join(" ");
  if (!Object.hasOwn(modes, mode)) throw new Failure("usage: npm run package [-- --all]");
  prepare();
  await modes[mode](await import("./build.mjs"));
});
