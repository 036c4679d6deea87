import js from "@eslint/js";

export default [
  { ignores: ["**/bundles/"] },
  {
    files: ["trace/**/*.{js,mjs}"],
    rules: {
      ...js.configs.recommended.rules,
      // tsc knows the browser's globals.
      "no-undef": "off",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": ["error", { ignoreReadBeforeAssign: true }],
      eqeqeq: ["error", "smart"],
    },
  },
  {
    // The clock also runs in workers, which have no document.
    files: ["trace/trace_ui/page/clock/**/*.js"],
    rules: { "no-restricted-imports": ["error", { patterns: [{ regex: "^(\\.\\./)+(?!network/|sharing/)\\w+/" }] }] },
  },
];
