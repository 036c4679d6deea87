// What runs first in every worker of a replay.

import { scope } from "../clock/natives.js";
import { openRealm, realmCommands } from "../clock/realm.js";
import { controlChannels } from "../clock/sharing/channels.js";
import { sharingCommands } from "../clock/sharing/news.js";
import { controlServiceClients } from "../clock/sharing/service_clients.js";
import { controlServiceWorker, serviceWorkerCommands } from "../clock/sharing/service_worker.js";

const commands = { ...realmCommands, ...sharingCommands };

openRealm(scope.ServiceWorkerGlobalScope ? serviceWorkerCommands(commands) : commands);
if (config.virtualTime) {
  controlChannels();
  controlServiceClients();
  if (scope.ServiceWorkerGlobalScope) controlServiceWorker();
}
