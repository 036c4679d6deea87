// What the running animations do to each element.

import { coversViewport } from "../dom/content.js";
import { mayTakeFocus, popupsAround } from "../dom/popups.js";
import { idOf } from "../dom/tree.js";
import { playing } from "../motion/animations.js";

// These change neither an element's box nor whether it is seen.
const ONLY_COLOURS = /color$|^(background|stroke|fill|outline|mask|backdrop|textDecoration)|shadow$|radius$/i;
const POSE_STYLES = ["transform", "translate", "scale", "rotate", "opacity"];
const LEAVES_LAYOUT = /^(transform|translate|scale|rotate|opacity|filter|clip|visibility|zIndex|--)/;

/** @typedef {import("../dom/boxes.js").Survey} Survey */

/** @type {WeakMap<Animation, string[]>} */
const knownProperties = new WeakMap();

/** @param {Animation} animation @returns {string[]} */
function propertiesOf(animation) {
  let properties = knownProperties.get(animation);
  if (!properties) {
    const keys = /** @type {KeyframeEffect} */ (animation.effect).getKeyframes().flatMap(Object.keys);
    // The keyframes of a CSS animation leave out custom properties, which may stand for anything.
    const named = keys.filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key));
    properties = named.length ? [...new Set(named)].filter((key) => !ONLY_COLOURS.test(key)) : ["--"];
    knownProperties.set(animation, properties);
  }
  return properties;
}

/** One moment's animations. */
export class Animated {
  /** The properties in motion on each element, other than colours. @type {Map<Element, string[]>} */
  finite = new Map();
  /** @type {Map<Element, string[]>} */
  endless = new Map();
  /** Those with any finite animation, if only of a colour or of their backdrop. @type {Set<Element>} */
  inTransition = new Set();

  constructor() {
    for (const animation of playing.keys()) {
      /** @type {Loose} */
      const effect = animation.effect;
      if (!effect?.target) continue;
      const [pseudo, finite] = [effect.pseudoElement ?? "", effect.getComputedTiming().endTime < Infinity];
      if (finite && (!pseudo || pseudo === "::backdrop")) this.inTransition.add(effect.target);
      // A pseudo-element's animation moves only itself, but these stand for the page and for a section's content.
      if (pseudo && !/^::(view-transition|details-content)/.test(pseudo)) continue;
      const [found, properties] = [finite ? this.finite : this.endless, pseudo ? ["height"] : propertiesOf(animation)];
      if (properties.length) found.set(effect.target, [...(found.get(effect.target) ?? []), ...properties]);
    }
  }

  /** @param {Element[]} line An element and its ancestors. */
  onlyFades(line) {
    const properties = line.flatMap((above) => this.finite.get(above) ?? []);
    return properties.length > 0 && properties.every((key) => key === "opacity" || key === "visibility");
  }

  /** All that places an element, but for what endless animations drive. Null if none runs on it. @param {Loose[]} line @param {Survey} survey */
  poseBesideLoops(line, survey) {
    const looped = line.flatMap((above) => this.endless.get(above) ?? []);
    if (!looped.length) return null;
    const laidOut = looped.every((key) => LEAVES_LAYOUT.test(key));
    const parts = line.map((above) => {
      const own = this.endless.get(above) ?? [];
      const steady = own.some((key) => key.startsWith("--")) ? [] : POSE_STYLES.filter((key) => !own.includes(key));
      // A computed transform follows the size, which a loop may be changing.
      const styles = steady.filter((key) => laidOut || key !== "transform").map((key) => survey.of(above).style[key]);
      return [laidOut && [above.offsetLeft, above.offsetTop], styles];
    });
    return JSON.stringify([laidOut && [line[0].offsetWidth, line[0].offsetHeight], survey.of(line[0]).rendered, parts]);
  }

  /** The ids of the popups and backdrops that a finite animation runs on or in. @param {Survey} survey */
  movingPopups(survey) {
    const popups = new Set([...this.inTransition].flatMap((element) => popupsAround(element, survey)));
    return [...popups].filter((popup) => coversViewport(survey.of(popup).box) || mayTakeFocus(popup)).map(idOf);
  }
}
