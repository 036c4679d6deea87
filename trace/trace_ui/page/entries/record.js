// What runs first in every document of a window that a person works in.

import { openRealm } from "../clock/realm.js";
import { framePathTo, watchPerson } from "../discover/watch.js";
import { watchFocus } from "../dom/focus.js";
import { watchTree } from "../dom/tree.js";

openRealm({ framePathTo });
watchTree();
watchFocus();
watchPerson();
