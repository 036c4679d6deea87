// Trusted input. It enters where the events of real devices do, and has been handled when the call returns.
// BiDi's actions wait for real frames, count clicks by the real clock, and carry no drag.

import { observe } from "../xpcom.mjs";
import { realmOf, run } from "./documents.mjs";
import { carry, dragSessionOf } from "./dragging.mjs";
import { tell } from "./link.mjs";

const UTILS = Ci.nsIDOMWindowUtils;
const MODIFIERS = { Alt: UTILS.MODIFIER_ALT, Control: UTILS.MODIFIER_CONTROL, Meta: UTILS.MODIFIER_META, Shift: UTILS.MODIFIER_SHIFT };
// So a drag that it begins is not handed to the system.
const SYNTHESIZED = { isDOMEventSynthesized: true };
const BUTTONS = { left: [0, 1], middle: [1, 4], right: [2, 2] };

const bitsOf = (modifiers) => modifiers.reduce((bits, name) => bits | (MODIFIERS[name] ?? 0), 0);

/** The file inputs that Trace may give files to, by number. */
const fileInputs = new Map();

function chooserFor(input) {
  fileInputs.set(fileInputs.size, new WeakRef(input));
  return { realm: realmOf(input.ownerDocument.defaultView), input: fileInputs.size - 1, multiple: input.multiple };
}

observe("file-input-picker-opening", (input) => tell("chooserOpened", { ...chooserFor(input), window: input.ownerDocument.defaultView.browsingContext.browserId }));

function keyboardOf(window, modifiers = []) {
  const keyboard = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
  keyboard.beginInputTransactionForTests(window);
  for (const key of modifiers) keyboard.keydown(new window.KeyboardEvent("", { key }), keyboard.KEY_DONT_DISPATCH_MODIFIER_KEY_EVENT);
  return keyboard;
}

export const inputCommands = {
  followDrag: ({ window }) => ({ dragging: Boolean(dragSessionOf(window)) }),

  mouse({ window }, mouse) {
    if (dragSessionOf(window)) return carry(window, mouse);
    const { kind, point, button: name, clicks, modifiers } = mouse;
    const [button, bit] = BUTTONS[name] ?? [0, 0];
    const details = { button: kind === "move" ? 0 : button, buttons: kind === "up" ? 0 : bit, clickCount: clicks, modifiers: bitsOf(modifiers) };
    window.synthesizeMouseEvent(`mouse${kind}`, ...point, details, SYNTHESIZED);
    if (kind === "down" && name === "right") window.synthesizeMouseEvent("contextmenu", ...point, details, SYNTHESIZED);
  },

  wheel({ window }, { point, dx, dy, modifiers }) {
    const whole = [dx, dy].map(Math.trunc);
    window.windowUtils.sendWheelEvent(...point, dx, dy, 0, window.WheelEvent.DOM_DELTA_PIXEL, bitsOf(modifiers), ...whole, 0);
  },

  key({ window }, { key, code, location, text, down, modifiers, command }) {
    const keyboard = keyboardOf(window, modifiers.filter((name) => name !== key && name in MODIFIERS));
    const printable = key.length === 1;
    const keyCode = printable ? keyboard.guessKeyCodeValueOfPrintableKeyInUSEnglishKeyboardLayout(key, location) : 0;
    const event = new window.KeyboardEvent("", { key, code, location, keyCode });
    const flags = printable && text ? keyboard.KEY_FORCE_PRINTABLE_KEY : 0;
    const consumed = down ? keyboard.keydown(event, flags) : keyboard.keyup(event, flags);
    if (command && !consumed) {
      const { docShell } = Services.focus.focusedWindow ?? window;
      if (docShell.isCommandEnabled(command)) docShell.doCommand(command);
    }
  },

  insert({ window }, { text }) {
    const details = Cu.createCommandParams();
    details.setStringValue("state_data", text);
    const { docShell } = Services.focus.focusedWindow ?? window;
    if (docShell.isCommandEnabled("cmd_insertText")) docShell.doCommandWithParams("cmd_insertText", details);
  },

  chooser(realm, { expression }) {
    const input = Cu.unwaiveXrays(run(realm, expression));
    return input ? chooserFor(input) : {};
  },

  async choose({ window }, { input: number, paths }) {
    const files = await Promise.all(paths.map((path) => window.File.createFromFileName(path)));
    const input = fileInputs.get(number).deref();
    input?.mozSetFileArray(files);
    for (const type of ["input", "change"]) input?.dispatchEvent(new window.Event(type, { bubbles: true, composed: type === "input" }));
  },
};
