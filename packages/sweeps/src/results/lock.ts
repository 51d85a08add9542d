import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '@teamgraph/core';
import { makeFolder, WriteError } from '@teamgraph/episodes';
import { nanoid } from 'nanoid';

const LOCK_NAME = /^lock\.(\d+)\.(\w+)\.[\w-]+@(.*)$/;
/** Time for a rival that started in the same moment to step back. */
const TIE_BREAK_MS = 200;

/**
 * What tells a running process from an ended one that had its id, or `undefined` if none has it. Linux also tells of
 * one that was killed and not yet reaped, as happens in containers.
 */
function lifeOf(pid: number): string | undefined {
  try {
    if (!existsSync('/proc/self/stat')) return process.kill(pid, 0) ? 'alive' : undefined;
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM' ? 'alive' : undefined;
  }
}

/**
 * Claims a folder for one writer, and gives the function that releases it. Every contender makes a file of its own and
 * then looks for others, so that two never both succeed, even when both find the lock of one that was killed.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const host = encodeURIComponent(hostname());
  const own = `lock.${process.pid}.${lifeOf(process.pid)}.${nanoid(8)}@${host}`;
  const remove = (name: string): void => rmSync(join(folder, name), { force: true });
  const findRival = (): string | undefined =>
    readdirSync(folder).find((name) => {
      const [, pid, life, rivalHost] = name.match(LOCK_NAME) ?? [];
      if (pid === undefined || name === own) return false;
      if (rivalHost !== host || lifeOf(Number(pid)) === life) return true;
      remove(name);
      return false;
    });
  try {
    makeFolder(folder);
    writeFileSync(join(folder, own), '');
  } catch (error) {
    throw new InputError(new WriteError(folder, error).message);
  }
  let rival = findRival();
  if (rival !== undefined && own < rival) {
    await setTimeout(TIE_BREAK_MS);
    rival = findRival();
  }
  if (rival === undefined) return () => remove(own);
  remove(own);
  const [, pid, , rivalHost] = rival.match(LOCK_NAME) ?? [];
  const advice = `wait for it, or choose another folder. If it has ended, delete ${join(folder, rival)}`;
  throw new InputError(`another bench (process ${pid} on ${rivalHost}) is writing here; ${advice}`, { file: folder });
}
