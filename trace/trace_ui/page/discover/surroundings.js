// What is in and around an open popup that a user may turn to next. inference/components.py explains the fields.

import { centreOf, contains, pageScroller, Survey } from "../dom/boxes.js";
import { focusedElement } from "../dom/focus.js";
import { elementAt } from "../dom/hits.js";
import { elementsOf, selectAll } from "../dom/locate.js";
import { lineage, paintedSubtree } from "../dom/tree.js";
import { pressRefusal } from "../input/guard.js";
import { naming } from "./naming.js";

const ITEMS = ["[role=option]", "[role^=menuitem]", "[role=gridcell]:not(:empty)", "button", "[role=button]", "a[href]", "li"];
const MAX_CONSIDERED = 400;
const MAX_NEIGHBOURS = 2;

/** @param {Element} element */
const isUsable = (element) => !element.matches(":disabled, [aria-disabled=true]") && !pressRefusal(element);

/** @param {Element} element @param {Survey} survey */
const mayScroll = (element, survey) => /auto|scroll/.test(survey.of(element).style.overflowY);

/** @param {Element} element @param {Survey} survey */
const scrolls = (element, survey) => element.scrollHeight > element.clientHeight + 1 && mayScroll(element, survey);

/** @param {Element} panel @param {Survey} survey */
function itemsIn(panel, survey) {
  const inside = [...paintedSubtree(panel)].slice(1);
  const item = ITEMS.find((css) => inside.some((one) => one.matches(css) && survey.of(one).rendered));
  const items = item ? inside.filter((one) => one.matches(item)) : [];
  // Each match is measured in every frame.
  if (items.length > MAX_CONSIDERED) return {};
  return { item, choices: items.filter((one) => survey.of(one).rendered).flatMap((one, nth) => (isUsable(one) ? [nth] : [])) };
}

/** The nearest first. @param {string} css @param {Element} panel @param {Element} trigger @param {Survey} survey */
function others(css, panel, trigger, survey) {
  const from = centreOf(survey.of(trigger).box);
  /** @param {Element} element */
  const distance = (element) => Math.hypot(centreOf(survey.of(element).box).x - from.x, centreOf(survey.of(element).box).y - from.y);
  /** @param {Element} element */
  const isApart = (element) => !lineage(element).some((above) => above === panel || above === trigger) && !contains(survey.of(element).box, from) && !contains(survey.of(trigger).box, centreOf(survey.of(element).box));
  const shown = selectAll(css).filter((one) => survey.of(one).shown && survey.of(one).opacity > 0.01 && isApart(one));
  return shown.sort((one, other) => distance(one) - distance(other)).slice(0, 4 * MAX_NEIGHBOURS).filter(isUsable);
}

/** The bar that slides from tab to tab. @param {string} tabName */
export function tabMarker(tabName) {
  const [list, survey] = [elementsOf(tabName)[0]?.closest("[role=tablist]")?.parentElement, new Survey()];
  /** @param {Element} one */
  const marks = (one) => survey.of(one).position === "absolute" && survey.of(one).shown && !one.textContent?.trim() && !one.closest("[role=tab], [role=tabpanel], button");
  const marker = list && paintedSubtree(list).take(MAX_CONSIDERED).find(marks);
  if (!marker) return null;
  const tabs = [...list.querySelectorAll("[role=tab]")].filter((one) => survey.of(one).shown);
  const [own, selected, first, last] = [marker, tabs.find((one) => one.ariaSelected === "true"), tabs[0], tabs.at(-1)].map((one) => one && centreOf(survey.of(one).box));
  const axis = first && last && Math.abs(last.y - first.y) > Math.abs(last.x - first.x) ? "y" : "x";
  return { ...naming(marker), axis: own && selected && Math.abs(own[axis] - selected[axis]) <= 2 ? axis : null };
}

/** @param {Element} panel @param {Element | undefined} trigger @param {Survey} survey */
export function surroundings(panel, trigger, survey) {
  if (!trigger) return {};
  const holder = lineage(panel).find((one) => survey.of(one).position === "fixed" || (one !== panel && mayScroll(one, survey)));
  const scroller = lineage(trigger).find((one) => !one.matches("html, body") && scrolls(one, survey));
  const buttons = others("button:not(form button:not([type=button])), [role=button], [role=combobox], summary", panel, trigger, survey);
  const sibling = buttons.find((one) => one.parentElement?.localName === trigger.parentElement?.localName && one.localName === trigger.localName);
  const field = others("input:is(:not([type]), [type=text], [type=email]):read-write:not([role]), textarea:read-write", panel, trigger, survey).find((one) => {
    const { x, y } = centreOf(survey.of(one).box);
    return elementAt(x, y) === one;
  });
  const typedIn = focusedElement()?.matches(":read-write") ? lineage(focusedElement()) : [];
  return {
    ...itemsIn(panel, survey),
    pinned: holder !== undefined && (holder === panel || !mayScroll(holder, survey)),
    scroller: scroller && naming(scroller),
    pageScrolls: pageScroller().scrollHeight > innerHeight + 1,
    neighbours: buttons.slice(0, MAX_NEIGHBOURS).map((one) => naming(one)),
    sibling: sibling && naming(sibling),
    field: field && naming(field),
    inField: typedIn.includes(trigger),
    servesField: typedIn.length > 0 && !typedIn.includes(trigger) && !typedIn.includes(panel),
    onlyMenu: selectAll("[role=menu]").filter((one) => survey.of(one).rendered && survey.of(one).opacity > 0.01).length === 1,
    saysExpanded: trigger.ariaExpanded === "true",
  };
}
