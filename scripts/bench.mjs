// `npm run bench [-- --write | MEASURE...]`: installs what the measures need, then runs them.
import { main, prepare, run } from "./setup.mjs";

await main((args) => {
  prepare();
  process.exitCode = run("go", ["run", "./server/lab/bench", ...args]);
});
