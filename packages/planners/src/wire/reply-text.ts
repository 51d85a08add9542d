import type { z } from 'zod';

const MAX_REPLY_CHARACTERS = 200_000;

export function describeIssues({ issues }: z.ZodError): string[] {
  return issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
}

/** What follows a reasoning model's thoughts. Some chat templates open the block themselves, so only its end shows. */
export function withoutThoughts(reply: string): string {
  if (parseJson(reply).json !== undefined) return reply;
  const answer = reply.split(/<\/think(?:ing)?>/i).at(-1) ?? '';
  return /^\s*<think(?:ing)?>/i.test(answer) ? '' : answer.trim();
}

function parseJson(text: string): { json?: unknown; error?: string } {
  try {
    return { json: JSON.parse(text) };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** The one JSON object that a reply gives as its answer: bare, in a Markdown fence, or amid prose. */
function readJsonObject(reply: string): { readonly json: object } | { readonly problems: readonly string[] } {
  if (reply.length > MAX_REPLY_CHARACTERS) return { problems: ['the reply is far too long'] };
  const answer = withoutThoughts(reply).trim();
  if (answer === '') return { problems: ['the reply holds no answer'] };
  const pieces = answer.split('```');
  const inner = pieces.length === 3 ? (pieces[1] ?? '').replace(/^[a-z]*/i, '').trim() : answer;
  // With two objects in the reply this spans both and fails to parse: which one is meant would be a guess.
  const braced = inner.startsWith('[') ? inner : inner.slice(inner.indexOf('{'), inner.lastIndexOf('}') + 1);
  const whole = parseJson(answer);
  const { json, error } = whole.error ? parseJson(braced || inner) : whole;
  if (error) return { problems: [`the reply is not one valid JSON object: ${error}`] };
  const isObject = typeof json === 'object' && json !== null && !Array.isArray(json);
  return isObject ? { json } : { problems: ['the reply must be a JSON object'] };
}

/** Some servers leave the text empty, and take a model's whole output for its thoughts. */
export function readAnswer({
  text,
  reasoning,
}: {
  text: string;
  reasoning?: string;
}): ReturnType<typeof readJsonObject> {
  const inReasoning = text.trim() === '' && reasoning ? readJsonObject(reasoning) : undefined;
  return inReasoning && 'json' in inReasoning ? inReasoning : readJsonObject(text);
}
