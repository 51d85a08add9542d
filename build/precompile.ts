// Compiling takes longer than a short command's own work, so the build does it ahead for the large chunks.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Rolldown } from 'tsdown';
import ts from 'typescript';

const MIN_SCRIPT_BYTES = 20_000;
/** Commands whose functions are compiled ahead. */
const REHEARSALS = [['run'], ['run', '--env', 'rescue', '--max-steps', '50']];

/** Splits a chunk into a script that holds its code, and a module that passes it the imports and takes its exports. */
function split(code: string, scriptName: string): { script: string; module: string } {
  const file = ts.createSourceFile(scriptName, code, ts.ScriptTarget.Latest, true);
  const imports: string[] = [];
  const parameters: string[] = [];
  const exported: ts.ExportSpecifier[] = [];
  const edits: [node: ts.Node, replacement: string][] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node)) {
      const { name, namedBindings: bindings } = node.importClause ?? {};
      const named = bindings && (ts.isNamedImports(bindings) ? bindings.elements : [bindings]);
      parameters.push(...(name ? [name.text] : []), ...(named ?? []).map((binding) => binding.name.text));
      imports.push(node.getText());
      edits.push([node, '']);
    } else if (ts.isExportDeclaration(node)) {
      exported.push(...(node.exportClause as ts.NamedExports).elements);
      edits.push([node, '']);
    } else if (node.kind === ts.SyntaxKind.ImportKeyword) edits.push([node, '$import']);
    else if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) edits.push([node, '$meta']);
    else ts.forEachChild(node, visit);
  };
  visit(file);
  const values = exported.map(({ propertyName, name }) => (propertyName ?? name).text);
  const variable = file.statements
    .filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) => [...declarationList.declarations])
    .find((one) => values.includes(one.name.getText()) && one.parent.flags & ts.NodeFlags.Let);
  if (variable) throw new Error(`${scriptName} exports ${variable.name.getText()}, whose later values would be lost.`);
  const body = edits.reduceRight(
    (text, [node, to]) => text.slice(0, node.getStart()) + to + text.slice(node.end),
    code,
  );
  const script = `(function ($import, $meta, ${parameters.join(', ')}) { "use strict";${body}\nreturn [${values.join(', ')}];\n})`;
  const module = [
    ...imports,
    `import { runScript } from './run-script.js';`,
    `const [${values.join(', ')}] = runScript('${scriptName}')((name) => import(name), import.meta, ${parameters.join(', ')});`,
    `export { ${exported.map((specifier) => specifier.getText()).join(', ')} };`,
  ];
  return { script, module: module.join('\n') };
}

/** One other character would make V8 hold the whole source at two bytes each. */
function inAscii(code: string): string {
  return code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** `teamgraph/bddl` reads no file of the package, and stays plain so that it can be bundled. */
export const chunksAsScripts: Rolldown.Plugin = {
  name: 'chunks-as-scripts',
  generateBundle(_, bundle) {
    const plain = (bundle['bddl.js'] as Rolldown.OutputChunk).imports;
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk' || chunk.isEntry || plain.includes(chunk.fileName)) continue;
      if (chunk.code.length < MIN_SCRIPT_BYTES) continue;
      const fileName = chunk.fileName.replace(/\.js$/, '.script.js');
      const { script, module } = split(chunk.code, fileName);
      chunk.code = module;
      this.emitFile({ type: 'asset', fileName, source: inAscii(script) });
    }
  },
};

export function compileScripts(outDir: string): void {
  const loader = JSON.stringify(pathToFileURL(resolve(outDir, 'run-script.js')));
  const preload = `import { storeCompiledCode } from ${loader}; process.on('exit', storeCompiledCode);`;
  for (const command of REHEARSALS) {
    const args = ['--import', `data:text/javascript,${encodeURIComponent(preload)}`, resolve(outDir, 'cli.js')];
    execFileSync(process.execPath, [...args, ...command]);
  }
}
