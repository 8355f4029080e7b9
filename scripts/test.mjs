// `npm test [LAYER...]`: runs every layer of tests, or those named, and sums them up.
// A layer that this machine cannot run is skipped with its reason; with CI set, that fails.
import { spawnSync } from "node:child_process";
import { Failure, main, output, prepare, root, run } from "./setup.mjs";
import { Unavailable } from "./tools.mjs";

const E2E = "wilco/server/lab/e2e";
/** These start no goroutine, so the race detector would only slow them. */
const SEQUENTIAL = /^wilco\/(pty\/screen|server\/internal\/core)(\/|$)/;
/** Nor does this test, whose package has others that do. */
const RECORDINGS = { package: "wilco/server/internal/agent", test: "^TestRecordings$" };
/** Only the race detector gets this. The rest is built without cgo, as released, and so is compiled once. */
const WITH_CGO = { env: { ...process.env } };
process.env.CGO_ENABLED = "0";
const LAB = "wilco/server/lab/cmd/lab";
/** The exit status with which a runner says that it cannot run here. */
const CANNOT_RUN = 77;

function installAgents(...names) {
  const check = spawnSync("go", ["run", LAB, "check"], { cwd: root, encoding: "utf8" });
  if (check.status !== 0) throw new Unavailable(check.stderr.trim().split("\n")[0]);
  const installed = run("go", ["run", LAB, "install", ...names]) === 0;
  if (!installed) throw new Unavailable("the pinned agents could not be installed");
}

/** Each layer returns whether it passed, or throws Unavailable. */
const layers = {
  go() {
    const packages = output("go", ["list", "./protocol/...", "./pty/...", "./server/..."]).trim().split("\n");
    const sequential = packages.filter((name) => SEQUENTIAL.test(name));
    const others = packages.filter((name) => !SEQUENTIAL.test(name) && name !== E2E);
    const concurrent = [...others, "-skip", RECORDINGS.test];
    // The linter runs vet.
    const test = (args, options) => run("go", ["test", "-vet=off", ...args], options) === 0;
    const passed = [test(sequential), test([RECORDINGS.package, "-run", RECORDINGS.test])].every(Boolean);
    if (process.platform === "darwin" || output("go", ["env", "CGO_ENABLED"], WITH_CGO).trim() === "1") {
      return test(["-race", ...concurrent], WITH_CGO) && passed;
    }
    if (!test(concurrent) || !passed) return false;
    throw new Unavailable("-race needs cgo and a C compiler; the tests passed without it");
  },

  typescript: () => run("npm", ["run", "--silent", "test:unit"]) === 0,

  agents() {
    installAgents("all");
    // The cache cannot see the binary and the agents that these tests run.
    return run("go", ["test", "-vet=off", "-count=1", "-timeout=40m", E2E]) === 0;
  },

  truth() {
    installAgents("all");
    return run("npm", ["run", "--silent", "truth", "--", "-short"]) === 0;
  },

  editor() {
    const options = { cwd: root, encoding: "utf8", stdio: ["inherit", "inherit", "pipe"] };
    const { status, stderr } = spawnSync("npm", ["run", "--silent", "test:editor"], options);
    if (status === CANNOT_RUN) throw new Unavailable(stderr.trim().split("\n").at(-1));
    process.stderr.write(stderr);
    return status === 0;
  },
};

function attempt(name) {
  console.log(`\n=== ${name}`);
  const began = Date.now();
  try {
    const passed = layers[name]();
    return { name, outcome: passed ? "passed" : "failed", note: `${Math.round((Date.now() - began) / 1000)} s` };
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return { name, outcome: process.env.CI ? "failed" : "skipped", note: error.message };
  }
}

await main((names) => {
  const known = Object.keys(layers);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Failure(`there is no layer "${unknown}"; choose from ${known.join(", ")}`);
  prepare();

  const results = (names.length > 0 ? names : known).map(attempt);
  console.log();
  for (const { name, outcome, note } of results) console.log(`${name.padEnd(12)}${outcome.padEnd(9)}${note}`);
  const count = (outcome) => results.filter((result) => result.outcome === outcome).length;
  console.log(`layers: ${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
  if (count("failed") > 0) process.exitCode = 1;
});
