import { createHash } from 'node:crypto';
import { describeRequest, type Json, type Request, type Section, validate } from '@teamgraph/core';
import type { z } from 'zod';
import { defaultLlmOptions, promptOptionsSchema, withDefaults } from '../llm/options.ts';
import { decisionSchema, type ReplyForm } from '../wire/decision-schema.ts';
import { MAX_SCHEMA_CHARACTERS, type ReplySchema, withFewEnums } from '../wire/json-schema.ts';
import { questionForm } from '../wire/question.ts';
import { fixedSections } from './fixed-sections.ts';
import { ADVICE_TITLE, applyEdit, loadEdits, type SectionEdit, type SectionEdits, sectionName } from './variant.ts';

/** Raise it whenever the same request would give another prompt or schema. */
const PROMPT_VERSION = 2;

export interface PromptOptions extends z.infer<typeof promptOptionsSchema> {
  /** Replacements by section name. They apply over those of the `prompt` file. */
  readonly sections?: SectionEdits;
}

export interface PromptSection extends Section {
  /** What a variant calls it. */
  readonly name: string;
  /** Part of the system message, which a server can cache. */
  readonly fixed: boolean;
}

export interface ChatMessage {
  readonly role: 'system' | 'user' | 'assistant';
  readonly content: string;
}

export interface Prompt extends ReplySchema {
  readonly sections: readonly PromptSection[];
  readonly messages: readonly ChatMessage[];
}

export function formatSection({ title, text }: Section): string {
  return `# ${title}\n${text}`;
}

/** What a full trace keeps of one exchange. */
export function recordOf({ messages, schema }: Omit<Prompt, 'sections'>, reply: string, reasoning?: string): Json {
  return { messages, schema, reply, ...(reasoning && { reasoning }) } as unknown as Json;
}

/** Makes prompts and reply schemas from requests. */
export class Prompter {
  /** What a result records: the options, and a digest of the replaced sections. */
  readonly settings: Readonly<Record<string, Json>>;
  readonly edits: ReadonlyMap<string, SectionEdit>;
  readonly #options: Required<Omit<PromptOptions, 'sections'>>;

  constructor({ sections, ...given }: PromptOptions = {}) {
    const { prompt, listIds, thinkFirst, graphRounds } = withDefaults(
      defaultLlmOptions,
      validate(promptOptionsSchema, given),
    );
    this.#options = { prompt, listIds, thinkFirst, graphRounds };
    this.edits = loadEdits(prompt, sections);
    const texts = JSON.stringify([...this.edits].map(([name, edit]) => [name, edit && String(edit)]));
    const promptDigest = this.edits.size > 0 ? createHash('sha256').update(texts).digest('hex').slice(0, 16) : null;
    this.settings = { listIds, thinkFirst, graphRounds, promptVersion: PROMPT_VERSION, promptDigest };
  }

  /** The form of a reply after some rounds of graph calls. */
  form(rounds = 0, madeTasks = 0): ReplyForm {
    const { listIds, thinkFirst, graphRounds } = this.#options;
    return { listIds, thinkFirst, mayContinue: rounds < graphRounds, madeTasks };
  }

  schema(request: Request, form: ReplyForm): ReplySchema {
    const { question } = request;
    const { schema: full, strict } = question
      ? questionForm((form.listIds && question.narrowed?.()) || question.schema)
      : decisionSchema(request, form);
    const schema = withFewEnums(full);
    const isTooLarge = form.listIds && JSON.stringify(schema).length > MAX_SCHEMA_CHARACTERS;
    return isTooLarge ? this.schema(request, { ...form, listIds: false }) : { schema, strict };
  }

  prompt(request: Request): Prompt {
    const form = this.form();
    const edited = (sections: readonly Section[], fixed: boolean): PromptSection[] =>
      sections.flatMap(({ title, text: builtIn }) => {
        const name = sectionName(title);
        const text = applyEdit(this.edits.get(name), builtIn, request);
        return text === '' ? [] : { name, title, text, fixed };
      });
    const fixed = edited([...fixedSections(request, form), { title: ADVICE_TITLE, text: '' }], true);
    const changing = edited(describeRequest(request), false);
    return {
      sections: [...fixed, ...changing],
      messages: [
        { role: 'system', content: fixed.map(formatSection).join('\n\n') },
        { role: 'user', content: changing.map(formatSection).join('\n\n') },
      ],
      ...this.schema(request, form),
    };
  }
}
