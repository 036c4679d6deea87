// What runs first in every worker of a replay.

import { openRealm, realmCommands } from "../clock/realm.js";

openRealm(realmCommands);
