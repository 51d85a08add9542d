import { type Protocol, type RobotId, unknownName } from '@teamgraph/core';
import { type OrchestratorAnswer, WHOLE_MAP } from './answer.ts';
import { type Area, readArea } from './areas.ts';
import type { Delegation, Situation, StandingOrders } from './situation.ts';

function reviewDelegations(
  { delegations }: OrchestratorAnswer,
  situation: Situation,
  problems: string[],
): Map<RobotId, Delegation> {
  const { protocols, robots, orders, observation } = situation;
  const delegated = new Map<RobotId, Delegation>();
  const keepLastOrder = (id: RobotId): void => {
    const last = orders.delegated.get(id);
    if (last && !delegated.has(id)) delegated.set(id, last);
  };
  const named = new Set(delegations.flatMap((delegation) => delegation.robots));
  const read = (protocol: Protocol, areaText: string): Delegation | string => {
    const area = areaText === WHOLE_MAP ? undefined : readArea(areaText, observation.places);
    return typeof area === 'string' ? `area: ${area}` : { protocol, area };
  };
  for (const { protocol: name, robots: ids, area = WHOLE_MAP } of delegations) {
    const protocol = protocols.find((offered) => offered.name === name);
    const wanted = protocol
      ? read(protocol, area)
      : unknownName(
          'protocol',
          name,
          protocols.map((offered) => offered.name),
        );
    if (typeof wanted === 'string' && ids.length > 0) problems.push(wanted);
    for (const id of ids) {
      const robot = robots.get(id);
      if (!robot) {
        problems.push(unknownName('robot', id, [...robots.keys()]));
        // A mistyped id must not release the robot that was meant.
        for (const [other, last] of orders.delegated)
          if (last.protocol === protocol && !named.has(other)) keepLastOrder(other);
      } else if (typeof wanted === 'string') keepLastOrder(id);
      else if (wanted.protocol.fits?.(situation.capabilitiesOf(robot)) === false) {
        problems.push(`${id} is not fit for ${name}`);
        keepLastOrder(id);
      } else if ((delegated.get(id) ?? wanted) !== wanted) problems.push(`${id} is delegated twice`);
      else delegated.set(id, wanted);
    }
  }
  return delegated;
}

function reviewHold(
  { hold }: OrchestratorAnswer,
  { robots, orders }: Situation,
  problems: string[],
): ReadonlySet<RobotId> {
  const strangers = hold?.filter((id) => !robots.has(id)) ?? [];
  for (const id of strangers) problems.push(`hold: ${unknownName('robot', id, [...robots.keys()])}`);
  return hold && strangers.length === 0 ? new Set(hold) : orders.held;
}

function reviewAvoid(
  { avoid }: OrchestratorAnswer,
  { observation, orders }: Situation,
  problems: string[],
): readonly Area[] {
  const read = avoid?.map((text) => readArea(text, observation.places)) ?? orders.avoided;
  const areas = read.filter((area) => typeof area !== 'string');
  for (const fault of read) if (typeof fault === 'string') problems.push(`avoid: ${fault}`);
  // A mistyped area must not open the one that was meant.
  return areas.length === read.length
    ? areas
    : [...new Map([...orders.avoided, ...areas].map((area) => [area.join(), area])).values()];
}

/** The orders that hold after an answer. Where a part of it is invalid, the last order stays. */
export function reviewStandingOrders(
  answer: OrchestratorAnswer,
  situation: Situation,
  problems: string[],
): StandingOrders {
  const delegated = reviewDelegations(answer, situation, problems);
  const held = reviewHold(answer, situation, problems);
  for (const id of held) if (delegated.delete(id)) problems.push(`${id} cannot both hold and run a protocol`);
  return { delegated, held, avoided: reviewAvoid(answer, situation, problems) };
}
