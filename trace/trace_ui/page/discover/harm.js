// Whether pressing something may destroy data, spend money, tell other people or end the session. It goes by words.

import { accessibleName, contentOf } from "../dom/roles.js";
import { inAllRoots, lineage, paintedChildren, paintedSubtree, squeeze, untilMutation } from "../dom/tree.js";
import { offersHand, PRESSABLE } from "./pressable.js";

/** A letter of any script counts as part of a word, which `\b` gets wrong. @param {string} stems @param {string} words */
const wording = (stems, words) => new RegExp(`(?<!\\p{L})(?:${stems}|(?:${words})(?!\\p{L}))`, "u");

const HARMFUL = wording(
  "delet(e(?!d)|ion)|remov(e(?!d)|al)|destr(oy|uct)|erase|wipe|purge|trash|discard|revoke|terminate|deactivate|disconnect|unsubscribe|uninstall|danger" +
    "|supprim|effac|déconne|se déconne|lösch|entfern|abmeld|ausloggen|elimin|borrar|exclu[ií]r|apagar|cerrar sesi|verwijder|uitloggen|usuń|wyloguj|удал|выйти",
  "reset|clear|archive|ban|block|kill|drop (table|database)|disable|leave|unlink|unpublish|unfollow|suspend|overwrite|refund|buy|pay|purchase|check ?out" +
    "|place order|transfer|send|submit|publish|deploy|merge|approve|reject|confirm|restart|reboot|shut ?down|(log|sign) ?(me )?(out|off)|sair|esci" +
    "|(close|cancel|end|empty) (\\p{L}+ )?(account|order|subscription|plan|booking|reservation|membership|session|issue|ticket|cart|bin)",
);
const HARMFUL_SIGNS = /删除|刪除|削除|삭제|退出登录|登出|注销|ログアウト|로그아웃|🗑/u;
// In a class or an address, most of those words are about something else: "block", "clear-both", "/archive/2020".
const HARMFUL_CODE = wording("delete(?!d)|trash|destructive", "del|remove|destroy|danger|purge|revoke|unsubscribe|deactivate|(log|sign) ?(out|off)");
const EMPTIES_A_FIELD = /^(clear|reset)( (all|the))? (search|field|input|text|query|value|selection|selected|filter|date|form|zoom|sort)\p{L}*( \p{L}+)?$/u;
const AGREES = /^(yes|ok(ay)?|sure|continue|proceed|do it|i understand|i'm sure|ja|oui|sí|sim|да|确定|はい)(?!\p{L})/u;
export const CLOSES = /^([×✕✖x]|(close|cancel|dismiss|fermer|annuler|schließen|abbrechen|cerrar|cancelar|chiudi|fechar)( \S+)?|not now|no,? thanks|关闭|取消|閉じる)$/i;

const CODE_ATTRIBUTES = /^(id|class|name|src|icon|onclick|(xlink:|form)?(href|action)|hx-\w+|data-(trace-id|test-?id|action|icon|lucide|href|url|(turbo-)?method))$/;
// These attributes say by their name alone that the page itself takes the press for a risk.
const RISKY = "[data-confirm], [data-turbo-confirm], [hx-confirm], [hx-delete]";
// These only show things or take text, whatever they are called.
const HARMLESS = "[role=tab], summary, [role=combobox]:not(select), :read-write, input[type=reset], button[type=reset]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [popover], [class*=modal i], [class*=dialog i], [class*=confirm i]";
// In the text of a whole card or row, a word further on is not what a press does.
const MAX_LABEL_LENGTH = 80;

/** @param {string} text */
function plain(text) {
  return squeeze(text.replace(/(?<=\p{Ll})(?=\p{Lu})|[-_]/gu, " ").toLowerCase());
}

/** @param {string} words Plain. */
function readsHarmful(words) {
  return HARMFUL.test(words) || HARMFUL_SIGNS.test(words);
}

/** It and what is in it, but for other controls. @param {Node} node @returns {Generator<Node>} */
function* ownParts(node) {
  yield node;
  if (!(node instanceof Element) || node.matches("script, style")) return;
  for (const child of paintedChildren(node)) if (!(child instanceof Element && child.matches(PRESSABLE))) yield* ownParts(child);
}

/** What it is called, shown or not. @param {Element} element @param {Node[]} parts */
function labelsOn(element, parts) {
  const holdsOthers = [...paintedSubtree(element)].slice(1).some((one) => one.matches(PRESSABLE));
  const text = parts.map((part) => (part instanceof Text ? part.data : "")).join(" ");
  const hints = parts.flatMap((part) => (part instanceof Element ? ["aria-label", "title", "alt", "data-tooltip"].map((key) => part.getAttribute(key) ?? "") : []));
  const options = element instanceof HTMLSelectElement ? [...element.options].map(({ label }) => label) : [];
  return [holdsOthers ? "" : accessibleName(element), text, ...hints, ...options].map((one) => plain(one).slice(0, MAX_LABEL_LENGTH)).filter(Boolean);
}

/** Whether its address, its handler, its class or its icon gives it away. @param {Node} part */
function codedHarmful(part) {
  if (!(part instanceof Element)) return false;
  // A variant such as "aria-invalid:ring-destructive" is on every button of some kits.
  const values = [...part.attributes].filter(({ name }) => CODE_ATTRIBUTES.test(name)).map(({ name, value }) => (name === "class" ? value.replace(/\S+:\S+/g, "") : value));
  return part.matches(RISKY) || values.some((value) => !value.startsWith("data:") && HARMFUL_CODE.test(plain(value)));
}

/** Whether a form is sent to such an address, or says so in a hidden field. @param {HTMLFormElement} form */
export function sendsHarm(form) {
  return codedHarmful(form) || [...form.querySelectorAll("input[type=hidden]")].some((field) => HARMFUL_CODE.test(plain(`${field.getAttribute("name")} ${field.getAttribute("value")}`)));
}

/** Whether it clears or sends only a search, or empties the field that it stands by. @param {Element} element @param {string} label */
function servesAField(element, label) {
  if (EMPTIES_A_FIELD.test(label)) return true;
  if (/^(submit|clear|reset)( search)?$/.test(label) && element.closest("search, [role=search]")) return true;
  return label === "clear" && lineage(element).slice(1, 4).some((above) => above.querySelector("input, textarea, [role=combobox]"));
}

/** The dialog that its markup alone opens. @param {Loose} element @returns {Element | null} */
function dialogOpenedBy(element) {
  if (!element.matches("button:not([onclick])") || (element.form && element.type === "submit")) return null;
  const attribute = (/** @type {RegExp} */ pattern) => [...element.attributes].find(({ name }) => pattern.test(name))?.value ?? "";
  const id = attribute(/^data-.*toggle$/) ? attribute(/^data-.*target$/).replace("#", "") : "";
  const opened = element.command === "show-modal" ? element.commandForElement : (element.popoverTargetElement ?? document.getElementById(id));
  return opened?.matches(DIALOGS) && !opened.contains(element) ? opened : null;
}

/** Those that a harmful-sounding button opens, directly or through another. */
const dialogsOfHarm = untilMutation(() => {
  const openers = inAllRoots("button").filter(dialogOpenedBy);
  const dialogs = new Set(openers.filter(soundsHarmful).map(dialogOpenedBy));
  for (const dialog of dialogs) for (const opener of openers) if (dialog?.contains(opener)) dialogs.add(dialogOpenedBy(opener));
  return dialogs;
});

/** A button that only opens a dialog leaves the harm to whatever is in that, but for its way out. @param {Loose} element A control. */
export function isHarmful(element) {
  if (element.matches(HARMLESS) || element.control?.matches(HARMLESS) || dialogOpenedBy(element)) return false;
  const dialogs = lineage(element).filter((above) => above !== element && above.matches(DIALOGS));
  if (dialogs.some((one) => dialogsOfHarm().has(one)) && !CLOSES.test(accessibleName(element))) return true;
  return soundsHarmful(element);
}

/** @param {Loose} element */
function soundsHarmful(element) {
  const parts = [...ownParts(element)];
  const labels = labelsOn(element, parts);
  const telling = labels.filter((label) => !servesAField(element, label));
  if (telling.some(readsHarmful)) return true;
  if (element.form && /^(submit|image)$/.test(element.type) && sendsHarm(element.form) && !labels.some((label) => CLOSES.test(label))) return true;
  // Kits paint Cancel red, and call the cross of a Close or Clear button "remove".
  if (telling.length < labels.length || labels.some((label) => CLOSES.test(label) && label.length > 1)) return false;
  if (parts.slice(0, 12).some(codedHarmful)) return true;
  const dialog = labels.some((label) => AGREES.test(label)) && lineage(element).findLast((above) => above !== document.body && above.matches(DIALOGS));
  return dialog ? readsHarmful(plain(contentOf(dialog)).slice(0, 3 * MAX_LABEL_LENGTH)) : false;
}

/** The controls that a press on this element reaches. @param {Element | null} hit */
export function pressedWith(hit) {
  const line = lineage(hit).filter((one) => !one.matches("html, body"));
  const controls = line.filter((one) => one.matches(PRESSABLE) || offersHand(one));
  // Nothing tells that a bare icon, or a word or two, has a listener. A heading or a question is only there to be read.
  const bare = line.find((one) => !one.matches("svg *"));
  const isLabel = bare && !bare.matches("h1, h2, h3, h4, p") && (bare.matches("svg") || !bare.children.length) && /^[^ ?]*( [^ ?]+){0,2}$/.test(squeeze(bare.textContent));
  return controls.length || !isLabel ? controls : [bare];
}
