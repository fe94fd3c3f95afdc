// Preloaded into the command. Work on the sample's `Order` spins for ever on the main thread, after sending the signal that FAULT
// may name. If FAULT is `endless` it does so on a worker too. The command's long waits are cut short.

const { Script } = require('node:vm');
const { isMainThread } = require('node:worker_threads');

const { FAULT } = process.env;
const { runInContext } = Script.prototype;
const { setTimeout } = globalThis;

Script.prototype.runInContext = function (context, options) {
  return runInContext.call(this, context, { ...options, timeout: 1500 });
};

if (FAULT === 'endless') globalThis.setTimeout = (action, delay) => setTimeout(action, Math.min(delay, 4000));

// Every name that is printed is first tested against a pattern.
const { test } = RegExp.prototype;
let hasSpun = false;
RegExp.prototype.test = function (text) {
  if (text === 'Above' && !hasSpun && (isMainThread || FAULT === 'endless')) {
    hasSpun = true;
    if (FAULT.startsWith('SIG')) process.kill(process.pid, FAULT);
    for (;;);
  }
  return test.call(this, text);
};
