// Lets downloads run to their end, into a folder that goes with the replay.

import { implementing, replaceComponent } from "../xpcom.mjs";
import { tell } from "./link.mjs";
import { onEnd, replay } from "./replay.mjs";

/** By the name of its file, which is a number, so that a page has no say in where it goes. */
const running = new Map();
let count = 0;

replaceComponent("@mozilla.org/helperapplauncherdialog;1", () =>
  implementing(["nsIHelperAppLauncherDialog"], {
    show: (launcher) => launcher.promptForSaveDestination(),
    promptForSaveToFileAsync(launcher, _window, name) {
      const id = String(++count);
      const file = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
      file.initWithPath(replay.downloadFolder);
      file.append(id);
      running.set(id, launcher);
      tell("downloadBegan", { id, name });
      Services.tm.dispatchToMainThread(() => launcher.saveDestinationAvailable(file));
    },
  }),
);

replaceComponent("@mozilla.org/transfer;1", () => {
  let [id, bytes] = ["", 0];
  const aim = (target) => void (id = target.QueryInterface(Ci.nsIFileURL).file.leafName);
  const ignore = () => {};
  return implementing(["nsITransfer", "nsIWebProgressListener2", "nsIWebProgressListener"], {
    ...{ init: (_source, _original, target) => aim(target), initWithBrowsingContext: (_source, target) => aim(target) },
    ...{ onStatusChange: ignore, setSha256Hash: ignore, setSignatureInfo: ignore, setRedirects: ignore },
    onProgressChange64(_progress, _request, received) {
      bytes = received;
      if (bytes > replay.maxDownloadBytes) running.get(id)?.cancel(Cr.NS_BINDING_ABORTED);
    },
    onStateChange(_progress, _request, flags, status) {
      if (flags & Ci.nsIWebProgressListener.STATE_STOP && running.delete(id)) tell("downloadEnded", { id, bytes: status ? null : bytes });
    },
  });
});

// A link such as mailto: starts no program.
replaceComponent("@mozilla.org/content-dispatch-chooser;1", () => implementing(["nsIContentDispatchChooser"], { handleURI() {} }));

onEnd.push(() => {
  for (const launcher of running.values()) launcher.cancel(Cr.NS_BINDING_ABORTED);
  running.clear();
});

