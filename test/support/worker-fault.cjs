// Preloaded into the command. The first worker to finish a task brings about the fault that FAULT names,
// and the main thread holds back until then, so that it cannot do the whole job first.
// A later worker dies if it is given the sample's `Order` again.

const { existsSync, writeFileSync } = require('node:fs');
const { isMainThread, parentPort, Worker } = require('node:worker_threads');

const marker = process.env.FAULT_MARKER;

if (isMainThread) {
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message) {
    postMessage.call(this, message);
    while (!existsSync(marker)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  };
} else if (!existsSync(marker)) {
  parentPort.postMessage = () => {
    if (process.env.FAULT === 'interrupt') process.kill(process.pid, 'SIGINT');
    writeFileSync(marker, '');
    throw new Error('out of luck');
  };
} else {
  const { postMessage } = parentPort;
  parentPort.postMessage = (message) => {
    if (/class Order\b/.test(message.reply.piece.text)) throw new Error('out of luck');
    postMessage.call(parentPort, message);
  };
}
