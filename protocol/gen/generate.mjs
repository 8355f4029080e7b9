// Writes the schema, the manual's page and the extension's types from the Go source.
// With --print it writes nothing, and prints the types that the committed schema gives.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import { format } from "prettier";

const root = new URL("../..", import.meta.url);

// A reference with a description would become a copy of the type, named Status1 or the like.
const keepReference = (_key, node) =>
  node?.$ref && node.description ? { description: node.description, allOf: [{ $ref: node.$ref }] } : node;

const print = process.argv.includes("--print");
if (!print) execFileSync("go", ["run", "./protocol/gen"], { cwd: root, stdio: "inherit" });

const schema = JSON.parse(readFileSync(new URL("docs/protocol.schema.json", root), "utf8"), keepReference);
schema.$defs.Empty.tsType = "Record<string, never>";

const comment = (doc) => (doc ? `/** ${doc.replaceAll("\n", " ")} */\n` : "");
const constants = schema["x-constants"].map(
  ({ name, value, doc }) => `${comment(doc)}export const ${name} = ${JSON.stringify(value)};`,
);
const codes = schema["x-error-codes"].map(
  ({ name, value, doc }) => `${comment(doc)}${name.replace(/^Code/, "")}: ${value},`,
);

const source = await format(
  [
    "// Code generated from protocol/ by `npm run generate`. DO NOT EDIT.\n",
    ...constants,
    `\n/** The codes of JSON-RPC errors. */\nexport const Code = {\n${codes.join("\n")}\n} as const;\n`,
    await compile(schema, "Protocol", { bannerComment: "", format: false }),
  ].join("\n"),
  { parser: "typescript", printWidth: 120 },
);

if (print) process.stdout.write(source);
else writeFileSync(new URL("extension-vscode/src/protocol.gen.ts", root), source);
