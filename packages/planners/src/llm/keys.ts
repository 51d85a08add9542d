import type { Json } from '@teamgraph/core';

/** In `extraBody`, it stands for the key that `apiKeyVariable` names. */
export const KEY_PLACEHOLDER = '{key}';
/** A shorter key is a placeholder such as `EMPTY`, and blanking it would garble ordinary words. */
const MIN_SECRET_CHARACTERS = 8;
const SECRET_NAME =
  /^(x[-_])?(key|token|auth|authorization)$|secret|password|credential|connection[-_]?string|(api|access|auth|bearer|session|subscription|private|hf)[-_]?(key|token)/i;
const SECRET_VALUE = /^(sk-|gsk_|hf_|xai-|AIza|Bearer )\S{8,}|:\/\/[^/\s]*:[^/\s]*@/;

export function isSecret(key: string | undefined): key is string {
  return key !== undefined && key.length >= MIN_SECRET_CHARACTERS;
}

/** The path to the first text that is a key by its field's name or by its own look. */
export function pathToKey(value: unknown, path: readonly string[] = []): readonly string[] | undefined {
  if (typeof value === 'string') {
    const isNamedSo = SECRET_NAME.test(path.findLast((name) => !/^\d+$/.test(name)) ?? '');
    return (isNamedSo && value !== '' && !value.endsWith(KEY_PLACEHOLDER)) || SECRET_VALUE.test(value)
      ? path
      : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  return Object.entries(value)
    .map(([name, inner]) => pathToKey(inner, [...path, name]))
    .find(Boolean);
}

export function withKeyFilledIn(body: Record<string, Json> = {}, key = ''): Record<string, Json> {
  return JSON.parse(JSON.stringify(body), (_, value) =>
    typeof value === 'string' ? value.split(KEY_PLACEHOLDER).join(key) : value,
  );
}

/** Servers echo keys in their errors, and what they say goes into traces and results. */
export function withoutKey(text: string, { key }: { readonly key?: string }): string {
  if (!isSecret(key)) return text;
  // In a JSON reply any character may come escaped, and would be plain again once the reply is parsed.
  const characters = [...key].map((character) => {
    const code = character.charCodeAt(0).toString(16).padStart(4, '0');
    return `(?:\\\\u${code}|\\\\?\\u${code})`;
  });
  return text.replace(new RegExp(characters.join(''), 'gi'), '[key]');
}
