// The debugger's side of a worker's thread. `global` is the worker's own.

const runner = new Debugger();
const worker = runner.addDebuggee(global);
const describe = (thrown) => String(thrown?.getProperty ? thrown.getProperty("message").return : thrown);
const send = (message) => postMessage(JSON.stringify(message));
let realm;
let count = 0;

// A worker can't call a function of its debugger, but it can stop in one of its own.
const CALL_OUT = "(function __traceCallOut(kind, id, text) { debugger; })";
const callOut = worker.executeInGlobal(CALL_OUT).return;
runner.onDebuggerStatement = (frame) => {
  if (frame.callee !== callOut) return;
  const [kind, id, text] = frame.arguments;
  if (id) send({ type: "success", id, result: { [kind]: typeof text === "string" ? text : null } });
  else send({ method: kind, params: { realm, key: `${realm}-${++count}`, text } });
};

// The worker's promises settle only after a task of its own, which a debugger's message is not.
const SETTLE = `((post) => async (id, value) => {
  post(() => {});
  try { callOut("value", id, await value) } catch (error) { callOut("thrown", id, String(error)) }
})(scheduler.postTask.bind(scheduler))`;
const settle = worker.executeInGlobalWithBindings(SETTLE, { callOut }).return;

// Firefox hands the errors of a shared or service worker to its pages late, or not at all.
const REPORT_ERRORS = `{
  const post = scheduler.postTask.bind(scheduler);
  for (const type of globalThis.DedicatedWorkerGlobalScope ? [] : ["error", "unhandledrejection"]) {
    addEventListener(type, (event) => post(() => event.defaultPrevented || callOut("thrown", 0, String(event.message ?? event.reason))));
  }
}`;
worker.executeInGlobalWithBindings(REPORT_ERRORS, { callOut });

addEventListener("message", ({ data }) => {
  const { id, expression, source, realm: name } = JSON.parse(data);
  if (source) {
    realm = name;
    worker.executeInGlobalWithBindings("globalThis.__traceEmit = (text) => callOut('emitted', 0, text)", { callOut });
    const failure = worker.executeInGlobal(source).throw;
    if (failure) send({ method: "thrown", params: { key: realm, text: describe(failure) } });
    return send({ ready: true });
  }
  const completion = worker.executeInGlobal(expression);
  if ("throw" in completion) send({ type: "success", id, result: { thrown: describe(completion.throw) } });
  else settle.call(undefined, id, completion.return);
});
