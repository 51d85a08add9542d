import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readTextFile } from '@teamgraph/core/files';
import type { ProgramCommand } from './connection.ts';

const IMPORT = /^[ \t]*(?:from[ \t]+([.\w]+)[ \t]+)?import[ \t]+(\([^)]*\)|.+)/gm;

export function isPythonFile(name: string): boolean {
  return /\.py$/i.test(name);
}

/** `TEAMGRAPH_PYTHON`, else that of the active virtual or conda environment, else the system's. */
function interpreter(): string {
  const { TEAMGRAPH_PYTHON: chosen, VIRTUAL_ENV: venv, CONDA_PREFIX: conda } = process.env;
  const isWindows = process.platform === 'win32';
  if (chosen) return chosen;
  if (venv) return join(venv, isWindows ? 'Scripts/python.exe' : 'bin/python');
  const ofConda = conda && join(conda, isWindows ? 'python.exe' : 'bin/python');
  return ofConda && isFile(ofConda) ? ofConda : isWindows ? 'python' : 'python3';
}

/** Runs a Python plug-in with the `teamgraph` module that comes with this package. */
export function pythonCommand(file: string): ProgramCommand {
  // With no bytecode cache, nothing is written beside the user's files, and a quick edit is never missed.
  return { command: interpreter(), args: ['-B', fileURLToPath(new URL('../python/serve.py', import.meta.url)), file] };
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** The files that importing `a.b` or `..a` may run. */
function filesOfModule(name: string, importer: string, root: string): string[] {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const base = dots > 0 ? resolve(importer, '../'.repeat(dots)) : root;
  const parts = name.split('.').filter(Boolean);
  return parts.flatMap((_, last) => {
    const path = join(base, ...parts.slice(0, last + 1));
    return [`${path}.py`, join(path, '__init__.py')].filter(
      (file) => statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory() && isFile(file),
    );
  });
}

/** The file, and the modules in its folder that its `import` statements name, however indirectly. None is run. */
export function pythonFiles(entry: string): string[] {
  const files = new Set([entry]);
  for (const importer of files) {
    for (const [, from, list = ''] of readTextFile(importer).matchAll(IMPORT)) {
      const names = list
        .replace(/#.*|[()]/g, '')
        .split(',')
        .flatMap((item) => /[\w.]+/.exec(item) ?? []);
      const modules =
        from === undefined ? names : [from, ...names.map((name) => `${from}${from.endsWith('.') ? '' : '.'}${name}`)];
      for (const file of modules.flatMap((name) => filesOfModule(name, importer, dirname(entry)))) files.add(file);
    }
  }
  return [...files];
}
