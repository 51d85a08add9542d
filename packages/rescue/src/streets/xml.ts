import { InputError } from '@teamgraph/core';
import { SaxesParser } from 'saxes';

const MAX_DEPTH = 64;

export interface XmlElement {
  /** Without the namespace prefix, if it is the root's. */
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly line: number;
  readonly children: XmlElement[];
  text: string;
}

/** The root element of an XML file. */
export function parseXml(text: string, file: string): XmlElement {
  const parser = new SaxesParser();
  const document: XmlElement = { name: '', attributes: {}, line: 0, children: [], text: '' };
  const open = [document];
  let prefix = '';
  // XML allows nothing before its declaration, but editors leave blank lines there.
  const xml = text.trimStart();
  const skippedLines = text.slice(0, text.length - xml.length).split('\n').length - 1;
  const refuse = (cause: string): never => {
    throw new InputError(cause, { file, line: parser.line + skippedLines, column: parser.column + 1 });
  };

  parser.on('error', ({ message }) => refuse(`not well-formed XML: ${message.replace(/^\d+:\d+: /, '')}`));
  parser.on('opentag', ({ name, attributes }) => {
    if (open.length > MAX_DEPTH) refuse(`nested more than ${MAX_DEPTH} deep`);
    if (open.length === 1) prefix = name.slice(0, name.indexOf(':') + 1);
    const localName = name.startsWith(prefix) ? name.slice(prefix.length) : name;
    const element = { name: localName, attributes, line: parser.line + skippedLines, children: [], text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  for (const event of ['text', 'cdata'] as const) {
    parser.on(event, (part) => {
      (open.at(-1) as XmlElement).text += part.trim();
    });
  }
  parser.on('closetag', () => open.pop());
  parser.write(xml).close();
  return document.children[0] as XmlElement;
}

export function childrenNamed({ children }: XmlElement, name: string): XmlElement[] {
  return children.filter((child) => child.name === name);
}

/** The value as a number, or an error at the element's line. */
export function numberIn({ line }: XmlElement, what: string, value: string | undefined, file: string): number {
  if (value?.trim() && Number.isFinite(Number(value))) return Number(value);
  const cause = value === undefined ? `${what} is missing` : `${what} is "${value.slice(0, 40)}", not a number`;
  throw new InputError(cause, { file, line });
}
