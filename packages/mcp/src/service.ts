import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';

/** What a transport serves. */
export interface Service {
  /** The server for one client, who goes by this name if it gave one. Throws an `InputError` for a bad name. */
  serverFor(agent: string | undefined): McpServer;
  /** The one resource to which clients can subscribe. */
  readonly resource?: { readonly uri: string; onChange(listener: () => void): void };
}

/** As text for a model and as data for a program. */
export function toolResult(value: object, isError = false): CallToolResult {
  const text = JSON.stringify(value);
  return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text), ...(isError && { isError }) };
}
