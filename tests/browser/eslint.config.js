import js from "@eslint/js";

const htmlInjectionProperties = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "prefer-const": "error",
      // tsc checks the page's globals, and an undefined name in a test fails that test.
      "no-undef": "off",
    },
  },
  {
    files: ["host/**"],
    rules: {
      complexity: ["error", 10],
      "no-restricted-properties": [
        "error",
        ...htmlInjectionProperties.map((property) => ({ property, message: "Use dom.js." })),
      ],
    },
  },
];
