// Where a page leads, and what tells it from another. explore/policies/crawl.py explains the fields.

import { accessibleName } from "../dom/roles.js";
import { inAllRoots } from "../dom/tree.js";
import { pressRefusal } from "../input/guard.js";
import { shapeOf } from "./naming.js";
import { PRESSABLE, saysItOpens } from "./pressable.js";
import { inSight } from "./sight.js";

const MAX_LINKS = 500;
// Beside a sign-in form there may be a few links, and a choice of language.
const MAX_CONTROLS_BESIDE_SIGN_IN = 12;

/** One that says it opens something may only lead to a part of a page. It is followed if a click on it goes there. @param {Loose[]} elements */
export function linksAmong(elements) {
  // A window that a script has opened may count on its opener, which a visit of its own would lack.
  if (window.opener) return [];
  /** @param {Loose} one */
  const leadsOn = (one) => (one.localName === "iframe" ? one.src && one.contentDocument : one.matches("a[href]") && one.origin === location.origin && !saysItOpens(one) && !pressRefusal(one));
  return elements.filter(leadsOn).slice(0, MAX_LINKS).map((one) => ({ url: one.src ?? one.href, words: accessibleName(one).slice(0, 60), shape: shapeOf(one) }));
}

const loadStatus = () => /** @type {Loose} */ (performance.getEntriesByType("navigation")[0])?.responseStatus;

export function whereabouts() {
  const elements = inSight();
  const fields = inAllRoots("input[type=password], [autocomplete^=username]").filter((one) => one.checkVisibility());
  const passwords = fields.filter((one) => one.type === "password");
  const others = () => elements.filter((one) => one.matches(PRESSABLE) && !fields[0].form?.contains(one));
  return {
    url: location.href,
    status: loadStatus() ?? 200,
    hasOpener: Boolean(window.opener),
    asksPassword: fields.length > 0,
    signIn: passwords.length === 1 && passwords[0].autocomplete !== "new-password" && others().length <= MAX_CONTROLS_BESIDE_SIGN_IN,
    links: linksAmong(elements),
    structure: [...new Set(elements.map((one) => `${one.parentElement?.localName}>${one.localName}`))].sort().join(),
  };
}
