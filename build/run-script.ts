// Shipped as `dist/lib/run-script.js`. Node keeps no compiled code for a module's functions, but V8 can for a script.
import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const uncompiled = new Map<string, Script>();

/** The value of the script, which V8 need not compile if this Node has built the package. */
export function runScript(name: string): unknown {
  const filename = fileURLToPath(new URL(name, import.meta.url));
  const source = readFileSync(filename);
  // V8 itself would take the code of any script of the same length, from any kind of machine.
  const codeFile = `${filename}.${hash('sha1', source)}-${process.version}-${process.platform}-${process.arch}.code`;
  const cachedData = existsSync(codeFile) ? readFileSync(codeFile) : undefined;
  const script = new Script(source.toString(), { filename, cachedData });
  if (!cachedData) uncompiled.set(codeFile, script);
  return script.runInThisContext();
}

/** For the build: stores what V8 has compiled so far, of the scripts that had nothing stored. */
export function storeCompiledCode(): void {
  for (const [codeFile, script] of uncompiled) writeFileSync(codeFile, script.createCachedData());
}
