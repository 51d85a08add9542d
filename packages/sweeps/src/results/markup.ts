import {
  formatSettings,
  type ResultTable,
  type TextCell,
  type TextTable,
  tableNotes,
  tableText,
} from '@teamgraph/statistics';

const oneLine = (text: string): string => text.replace(/[\p{Cc}\s]+/gu, ' ');
const escapeMarkdown = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|#&~$]/g, '\\$&');

function markdownCell({ text, detail, isWinner }: TextCell): string {
  const figure = isWinner ? `**${escapeMarkdown(`${text}*`)}**` : escapeMarkdown(text);
  return detail ? `${figure} ${escapeMarkdown(detail)}` : figure;
}

export function toMarkdown(tables: readonly ResultTable[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const blocks = tables
    .map((table) => tableText(table))
    .map(({ title, head, sections }) =>
      [
        `**${escapeMarkdown(title)}**\n`,
        line(head.map(escapeMarkdown)),
        line(head.map((_, column) => (column === 0 ? '---' : '---:'))),
        ...sections.flat().map((row) => line(row.map(markdownCell))),
      ].join('\n'),
    );
  return `${[...blocks, ...tableNotes(tables).map(escapeMarkdown)].join('\n\n')}\n`;
}

const LATEX_FORMS: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  '–': '--',
  '−': '$-$',
  '±': '$\\pm$',
  '×': '$\\times$',
  '÷': '$\\div$',
  '†': '\\dag{}',
  '"': '\\texttt{"}',
  '`': '\\`{}',
  '—': '---',
  '’': "'",
  '…': '\\dots{}',
  '≤': '$\\leq$',
  '≥': '$\\geq$',
  '→': '$\\to$',
};
/** Beyond ASCII, the letters that pdflatex sets with its default fonts. Any other would stop it. */
const LATEX_LETTER = /[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĆćČčĚěĞğŁłŃńŒœŘřŚśŞşŠšŹ-ž]/u;
const GREEK =
  'alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi circ pi rho varsigma sigma tau upsilon phi chi psi omega'.split(
    ' ',
  );

function latexFor(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const greek = GREEK[code - 'α'.charCodeAt(0)];
  if (greek) return `$\\${greek}$`;
  if (!LATEX_LETTER.test(character)) return `{[}U+${code.toString(16).toUpperCase().padStart(4, '0')}{]}`;
  return character.replace(/[&%$#_{}]/, '\\$&');
}

export function escapeLatex(text: string): string {
  return oneLine(text.normalize()).replace(/./gu, (character) => LATEX_FORMS[character] ?? latexFor(character));
}

/** With intervals, no more than these fit across a page at a size that can be read. */
const METRICS_PER_TABULAR = 6;
/** A float must fit on its page. */
const LINES_PER_TABLE = 36;

function chunks<Item>(items: readonly Item[], most: number): Item[][] {
  const count = Math.max(1, Math.ceil(items.length / most));
  const size = Math.ceil(items.length / count);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}

function tabular({ head, sections }: TextTable, columns: readonly number[]): string {
  const line = (cells: readonly string[]): string => `${columns.map((column) => cells[column]).join(' & ')} \\\\`;
  const cellOf = ({ text, detail, isWinner }: TextCell): string => {
    const figure = escapeLatex(text.replace(/^-(?=\d)/, '−'));
    return `${isWinner ? `\\textbf{${figure}{*}}` : figure}${detail ? ` {\\scriptsize ${escapeLatex(detail)}}` : ''}`;
  };
  return [
    // Shrinks a table that is too wide, and never enlarges one.
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{l${'r'.repeat(columns.length - 1)}}`,
    '\\toprule',
    line(head.map(escapeLatex)),
    ...sections.flatMap((rows) => ['\\midrule', ...rows.map((row) => line(row.map(cellOf)))]),
    '\\bottomrule',
    '\\end{tabular}}',
  ].join('\n');
}

/** A label that stays the same when seeds are added, such as `tab:house-9-robots-messageloss-0-2`. */
function labelOf({ key, rankBy }: ResultTable): string {
  const { env: _, planner: __, grid, task, robots, ...axes } = key;
  const words = [rankBy && 'ranking', grid, task, robots && `${robots} robots`, ...formatSettings(axes)];
  return `tab:${
    words
      .filter(Boolean)
      .join(' ')
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'results'
  }`;
}

/** `table` environments, with captions and labels, that need the packages booktabs and graphicx. */
export function toLatex(tables: readonly ResultTable[]): string {
  const uses = new Map<string, number>();
  const floats = tables.flatMap((table) => {
    const text = tableText(table, { isForPaper: true });
    const metrics = table.metrics.map((_, index) => index + 2);
    const tabulars = chunks(metrics, METRICS_PER_TABULAR).map((part, index) =>
      tabular(text, index === 0 ? [0, 1, ...part] : [0, ...part]),
    );
    const perFloat = Math.max(1, Math.floor(LINES_PER_TABLE / (text.sections.flat().length + 2)));
    return chunks(tabulars, perFloat).map((parts, index) => {
      const label = labelOf(table);
      const use = (uses.get(label) ?? 0) + 1;
      uses.set(label, use);
      const caption =
        index > 0 ? [`${text.title}, continued.`] : [`${text.title}.`, ...tableNotes([table], { isForPaper: true })];
      return [
        '\\begin{table}[tbp]',
        '\\centering',
        `\\caption{${escapeLatex(caption.join(' '))}}`,
        `\\label{${label}${use > 1 ? `:${use}` : ''}}`,
        parts.join('\n\\par\\medskip\n'),
        '\\end{table}',
      ].join('\n');
    });
  });
  return latexFloats(floats, 'booktabs,graphicx');
}

/** LaTeX stops once too many floats wait for a page. */
const FLOATS_PER_FLUSH = 12;

/** Floats as one file for `\input`. */
export function latexFloats(floats: readonly string[], packages: string): string {
  const body = chunks(floats, FLOATS_PER_FLUSH).map((some) => some.join('\n\n'));
  return `% Needs \\usepackage{${packages}}\n${body.join('\n\n\\clearpage\n\n')}\n`;
}
