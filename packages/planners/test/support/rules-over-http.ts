import type { Planner } from '@teamgraph/core';
import { z } from 'zod';
import { rulePlanner } from '../../src/index.ts';
import { encodeDecision } from '../../src/wire/encode.ts';
import { plannerAt } from './garden.ts';
import { completion, startMockServer } from './mock-server.ts';

/**
 * The LLM planner, against a server whose "model" writes down what the rule-based planner would do. So whatever the
 * rules can do must get through the schema, the HTTP client and the parser.
 */
export async function rulesOverHttp() {
  const replies = new Map<string, unknown>();
  const offSchema: string[] = [];
  const server = await startMockServer(({ messages, response_format }) => {
    const reply = replies.get(/You are (\w+)\./.exec(messages[1]?.content ?? '')?.[1] ?? '');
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
