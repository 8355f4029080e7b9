import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const forbid = (...group) => ({ "no-restricted-imports": ["error", { patterns: [{ group }] }] });

export default defineConfig(
  globalIgnores(["**/dist/"]),
  js.configs.recommended,
  { files: ["**/*.{js,mjs,cjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe", "it"] }] },
      ],
    },
  },
  // VS Code's API declares plain shapes, such as TreeItem and Disposable, as classes.
  {
    files: ["extension-vscode/src/{extension.ts,views/**}"],
    rules: { "@typescript-eslint/no-unsafe-class-instance-assignment": "off" },
  },
  // The client and the model run without an editor, and the panel without Node.
  {
    files: ["extension-vscode/src/{client,model}/**"],
    rules: forbid("vscode", "../views/*", "../terminals/*", "../commands/*"),
  },
  { files: ["extension-vscode/webview/**"], rules: forbid("vscode", "node:*", "../src/client/*", "../src/views/*") },
);
