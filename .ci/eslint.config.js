import js from "@eslint/js";

export default [
  { ignores: ["build/", "dist/"] },
  js.configs.recommended,
  // tsc knows each file's globals, and reports unknown names.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error", "no-var": "error", "no-eval": "error" } },
];
