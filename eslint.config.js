import js from "@eslint/js";

export default [
  {
    files: ["trace/**/*.js"],
    rules: {
      ...js.configs.recommended.rules,
      // The scripts of one folder share a scope, and only tsc sees all of them at once.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }],
      "no-var": "error",
      eqeqeq: ["error", "smart"],
    },
    languageOptions: { sourceType: "script" },
  },
  {
    files: ["trace/trace_ui/report/viewer/*.js"],
    languageOptions: { sourceType: "module" },
    // Only in a module: a script's variable may be assigned by another script.
    rules: { "prefer-const": ["error", { ignoreReadBeforeAssign: true }] },
  },
];
