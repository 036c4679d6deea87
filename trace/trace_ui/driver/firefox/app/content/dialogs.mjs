// No dialog opens. Each is accepted at once, and a file chooser is left to Trace.

import { implementing, replaceComponent } from "../xpcom.mjs";

const prompt = implementing(["nsIPrompt"], {
  alert() {},
  alertCheck() {},
  confirm: () => true,
  confirmCheck: () => true,
  confirmEx: () => 0,
  prompt: () => true,
});

replaceComponent("@mozilla.org/prompter;1", () => implementing(["nsIPromptFactory"], { getPrompt: () => prompt }));

// Closed as if with no choice, but the page hears of no cancelling.
replaceComponent("@mozilla.org/filepicker;1", () =>
  implementing(["nsIFilePicker"], { init() {}, appendFilter() {}, appendFilters() {}, appendRawFilter() {}, open() {} }),
);
