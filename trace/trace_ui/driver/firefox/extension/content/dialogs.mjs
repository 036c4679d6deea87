// What would open a dialog, or change the real window.

import { implementing, observe, replaceComponent } from "../xpcom.mjs";

// BiDi answers a dialog only once it has opened, which takes real frames and moves the focus.
const prompt = implementing(["nsIPrompt"], { alert() {}, alertCheck() {}, confirm: () => true, confirmCheck: () => true, confirmEx: () => 0, prompt: () => true });
replaceComponent("@mozilla.org/prompter;1", () => implementing(["nsIPromptFactory"], { getPrompt: () => prompt }));

// BiDi would dismiss a file chooser, and the page would hear `cancel` before it got its files.
replaceComponent("@mozilla.org/filepicker;1", () =>
  implementing(["nsIFilePicker"], { init() {}, appendFilter() {}, appendFilters() {}, appendRawFilter() {}, open() {} }),
);

// Full screen is the viewport, and takes no time.
const FULL_SCREEN = { "MozDOMFullscreen:Request": "handleFullscreenRequests", "MozDOMFullscreen:Exit": "exitFullscreen" };
const changeFullScreen = ({ type, target }) => {
  const { windowUtils } = (target.ownerDocument ?? target).defaultView;
  Services.tm.dispatchToMainThread(() => void windowUtils[FULL_SCREEN[type]]());
};
observe("content-document-global-created", ({ docShell }) => {
  for (const type of Object.keys(FULL_SCREEN)) docShell.chromeEventHandler?.addEventListener(type, changeFullScreen, true);
});
