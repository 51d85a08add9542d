// Builds each page into one HTML file in pages/, which the commands fill with data.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';

const pages = join(import.meta.dirname, 'pages');
const POLICY =
  "default-src 'none'; connect-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

async function buildPage(name) {
  const root = join(import.meta.dirname, 'src');
  const handler = (html) => html.replace('PAGE_SCRIPT', `/${name}-page/main.tsx`);
  const { output } = await build({
    root,
    configFile: false,
    logLevel: 'warn',
    plugins: [{ name: 'page-script', transformIndexHtml: { order: 'pre', handler } }, viteSingleFile()],
    build: { write: false, modulePreload: false, rolldownOptions: { input: join(root, 'page', 'page.html') } },
  });
  const html = output.find(({ fileName }) => fileName.endsWith('.html')).source;
  // The page's content security policy lets this one script run, and no other.
  const [, script] = html.match(/<script type="module"[^>]*>(.*?)<\/script>/s);
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `${POLICY}; script-src 'sha256-${hash}'`;
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}" />`;
  writeFileSync(join(pages, `${name}.html`), html.replace('<title>', `${meta}\n    <title>`));
}

mkdirSync(pages, { recursive: true });
await Promise.all(['replay', 'report'].map(buildPage));
