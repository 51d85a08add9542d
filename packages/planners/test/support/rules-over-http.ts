import type { Planner } from '@teamgraph/core';
import { z } from 'zod';
import { rulePlanner } from '../../src/index.ts';
import { encodeDecision } from '../../src/wire/encode.ts';
import { plannerAt } from './garden.ts';
import { completion, startMockServer } from './mock-server.ts';

/** The orchestrator's rule leaves these out, where a model under a strict schema must write them. */
const UNSAID: Record<string, unknown> = { by: 'any', priority: 0, area: 'all', hold: [], avoid: [] };

function spelledOut(value, schema) {
  if (Array.isArray(value)) return value.map((item) => spelledOut(item, schema?.items?.anyOf?.[0] ?? schema?.items));
  if (typeof value !== 'object' || value === null || !schema?.properties) return value;
  const keys = new Set([...Object.keys(value), ...Object.keys(UNSAID).filter((key) => key in schema.properties)]);
  return Object.fromEntries(
    [...keys].map((key) => [
      key,
      key in value && value[key] !== undefined ? spelledOut(value[key], schema.properties[key]) : UNSAID[key],
    ]),
  );
}

/**
 * The LLM planner, against a server whose "model" writes down what the rule-based planner would do. So whatever the
 * rules can do must get through the schema, the HTTP client and the parser.
 */
export async function rulesOverHttp() {
  const replies = new Map<string, unknown>();
  const offSchema: string[] = [];
  const server = await startMockServer(({ messages, response_format }) => {
    const given = replies.get(/You are (\w+)\./.exec(messages[1]?.content ?? '')?.[1] ?? '');
    const reply = spelledOut(given, response_format?.json_schema?.schema);
    const { error } = z.fromJSONSchema(response_format?.json_schema?.schema ?? {}).safeParse(reply);
    if (error) offSchema.push(`${JSON.stringify(reply)}\n${z.prettifyError(error)}`);
    return completion(reply);
  });
  const [rules, llm] = [rulePlanner(), plannerAt(server)];
  const plan: Planner['plan'] = async (request, context) => {
    const { decision = {}, answer } = await rules.plan(request, context);
    replies.set(request.agent, answer ?? encodeDecision(decision, request, true));
    return llm.plan(request, context);
  };
  return { planner: { ...llm, plan }, server, offSchema };
}
