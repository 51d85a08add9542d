const parts = document.querySelectorAll('script[type="application/gzip"]');

/** Reads a value that was stored in the page; the last one when no number is given. */
export async function readPart<Value>(part = parts.length - 1): Promise<Value> {
  const text = parts[part]?.textContent;
  if (!text) throw new Error('its data is missing, as when a download is cut short');
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream('gzip'))).json();
}
