// Runs a plug-in's program on a thread of its own, so that the simulation's thread can block until a line comes.
import { spawn } from 'node:child_process';
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

const MAX_LINE_MIB = 64;
const KEPT_LOG_CHARACTERS = 4000;
/** How long a stuck program gets to say where it was, once it is told to end. */
const GRACE_MS = 500;

const { command, args, cwd, port, counters } = workerData;
const child = spawn(command, args, { cwd });
Atomics.store(counters, 1, child.pid ?? 0);
let partialLine = '';
let log = '';
let cause;

function post(message) {
  port.postMessage(message);
  Atomics.add(counters, 0, 1);
  Atomics.notify(counters, 0);
}

function end(ended) {
  Atomics.store(counters, 1, 0);
  post({ ended: cause ?? ended, log });
  process.exit();
}

function stop(why, isStuck) {
  cause ??= why;
  child.kill(isStuck ? 'SIGTERM' : 'SIGKILL');
  setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
}

port.on('message', ({ line, stop: why, isStuck }) => (why ? stop(why, isStuck) : child.stdin.write(`${line}\n`)));
child.stdout.setEncoding('utf8').on('data', (text) => {
  if (cause) return;
  const lines = text.split('\n');
  lines[0] = partialLine + lines[0];
  partialLine = lines.pop();
  for (const line of lines) if (line.trim()) post({ line });
  if (partialLine.length > MAX_LINE_MIB * 2 ** 20) stop(`wrote a line of more than ${MAX_LINE_MIB} MiB`);
});
child.stderr.setEncoding('utf8').on('data', (text) => {
  log = (log + text).slice(-KEPT_LOG_CHARACTERS);
  try {
    writeSync(2, text);
  } catch {
    // A full or closed standard error must not end the episode.
  }
});
// A broken pipe means that the program is gone, which its exit status explains better.
child.stdin.on('error', () => {});
child.on('error', (error) => end(`could not be started: ${error.message}`));
child.on('exit', (status, signal) => {
  const report = () => end(`ended with ${signal ?? `status ${status}`}`);
  child.on('close', report);
  // A grandchild may hold the pipes open.
  setTimeout(report, GRACE_MS);
});
