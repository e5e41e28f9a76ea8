import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", ".venv", ".engines", "fuzz"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["crates/server/explorer/*.js", "tests/page_faults.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/openai_client.js"], languageOptions: { globals: globals.node } },
];
