import type { Decision, Json, ModelCall, Section } from '@teamgraph/core';
import { formatAction } from '@teamgraph/core/trace';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Call } from '../../episode/lanes.ts';
import { amount, figure, seconds } from '../../wording.ts';
import type { Recording } from '../recording.ts';
import { inBrief } from '../terms.ts';

/** Scrubbing past a call should not unpack its texts. */
const UNPACK_AFTER_MS = 80;

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 1));

function Folded({ title, sections }: { title: string; sections: readonly Section[] }): JSX.Element {
  return (
    <details>
      <summary>{title}</summary>
      {sections.map((section) => (
        <div key={section.title}>
          <h4>{section.title}</h4>
          <pre>{section.text}</pre>
        </div>
      ))}
    </details>
  );
}

/** A model's record is free-form. The built-in planner's holds `messages`, `reply`, `reasoning` and `schema`. */
function sectionsOf(record: Json): Section[] {
  if (typeof record !== 'object' || record === null) return [{ title: 'record', text: asText(record) }];
  const { messages, schema, ...rest } = record as Record<string, unknown>;
  const prompt = Array.isArray(messages)
    ? messages.map((one) => [`prompt: ${one?.role}`, one?.content ?? one])
    : [['prompt', messages]];
  return [...Object.entries(rest), ...prompt, ['schema', schema]]
    .filter(([, value]) => value !== undefined)
    .map(([title, value]) => ({ title, text: asText(value) }));
}

function usageOf({ model, inputTokens, outputTokens, reasoningTokens, cost, retries }: ModelCall): string {
  return [
    model,
    inputTokens !== null && `${amount(inputTokens, 'token')} in`,
    outputTokens !== null && `${figure(outputTokens)} out`,
    reasoningTokens && `${figure(reasoningTokens)} of them reasoning`,
    cost && `cost ${figure(cost)}`,
    retries && `retried ${amount(retries, 'time')}`,
  ]
    .filter(Boolean)
    .join(', ');
}

function answerLines({ plans = [], message, post, notify = [], graphCalls = [] }: Decision): [string, string][] {
  const lines: ([string, string] | false | undefined)[] = [
    ...plans.map(({ robot, actions }): [string, string] => [
      robot,
      actions.map(formatAction).join(' → ') || 'hold still',
    ]),
    message && ['message', message.text],
    post && ['post', post.text],
    notify.length > 0 && ['notify', notify.join(', ')],
    graphCalls.length > 0 && [
      'graph',
      graphCalls
        .map(
          (call) =>
            `${call.op} ${'version' in call ? call.version : 'spec' in call ? `“${call.spec.goal}”` : call.task}`,
        )
        .join(', '),
    ],
  ];
  return lines.filter((line) => !!line);
}

export function Facts({ lines }: { lines: readonly (readonly [string, string])[] }): JSX.Element {
  return (
    <dl class="lines">
      {lines.map(([name, text]) => (
        <>
          <dt title={name}>{name}</dt>
          <dd>{text}</dd>
        </>
      ))}
    </dl>
  );
}

/** One planner call: what it cost, what came back and why that was refused, and what the agent was shown. */
export function CallView({ call, recording }: { call: Call; recording: Recording }): JSX.Element {
  const [whole, setWhole] = useState<Call>();
  useEffect(() => {
    const timer = setTimeout(() => recording.wholeCall(call).then(setWhole), UNPACK_AFTER_MS);
    return () => clearTimeout(timer);
  }, [call]);
  const { request, decision } = whole ?? call;
  const { calls = [], answer, decision: answered, invalid = [] } = decision?.outcome ?? {};
  const lines = answered ? answerLines(answered) : [];
  const problems = new Set([...calls.flatMap((one) => one.problems ?? []), ...invalid, ...(decision?.problems ?? [])]);
  const usage = calls.map(usageOf).filter(Boolean);
  return (
    <article class="call">
      <h3>
        Decision {request.id}{' '}
        <span class="muted">
          at {seconds(request.timeMs)}, {decision ? `latency ${seconds(decision.latencyMs)}` : 'no answer yet'}
          {decision?.cutOff && ', after the episode had ended'}
        </span>
      </h3>
      {decision && <p class="muted">{usage.join('; ') || 'Tokens were not counted.'}</p>}
      {[...problems].map((problem) => (
        <p key={problem} class="problem">
          Refused: {problem}
        </p>
      ))}
      {answered && (lines.length > 0 ? <Facts lines={lines} /> : <p>Every robot resumes.</p>)}
      {answer !== undefined && (
        <Facts lines={Object.entries(answer ?? {}).map(([key, value]) => [key, inBrief(value)])} />
      )}
      {request.shown ? (
        <Folded title="What it was shown" sections={request.shown} />
      ) : (
        <p class="muted">{whole ? 'The trace does not hold what it was shown.' : '…'}</p>
      )}
      {calls.map(
        ({ record }, index) =>
          record !== undefined && (
            <Folded
              title={`Reply and prompt${calls.length > 1 ? `, attempt ${index + 1}` : ''}`}
              sections={sectionsOf(record)}
            />
          ),
      )}
    </article>
  );
}
