import { formatAction, type Job, type JobId, type Role } from '@teamgraph/core';
import type { Sector } from '../city/sectors.ts';
import { type Order, toAction } from './orders.ts';
import type { Report } from './reports.ts';
import { AERIAL, GROUND, type SemanticMap } from './semantic-map.ts';

/** How long after a survey a sector comes due again. */
const SURVEY_DUE_STEPS = 10;
/** A report this fresh when it went missing can hardly have moved more than one region. */
const FRESH_STEPS = 25;

type JobFields = Omit<Job, 'roles' | 'after'>;

/** A job that knows the order that does it. Only the job's own fields show in a copy or a trace. */
export class Work implements Job {
  readonly id: JobId;
  readonly goal: string;
  readonly roles: readonly Role[];
  readonly uses: readonly string[];
  readonly after: readonly JobId[] = [];
  readonly heldBy: Job['heldBy'];
  readonly background: Job['background'];
  readonly #order: Order;
  readonly #sector: Sector | undefined;

  constructor(fields: JobFields, roles: readonly Role[], order: Order, sector?: Sector) {
    this.id = fields.id;
    this.goal = fields.goal;
    this.roles = roles;
    this.uses = fields.uses;
    this.heldBy = fields.heldBy;
    this.background = fields.background;
    this.#order = order;
    this.#sector = sector;
  }

  get order(): Order {
    return this.#order;
  }

  get sector(): Sector | undefined {
    return this.#sector;
  }
}

const JOB_ID = /^([a-z]+)_([a-z]\d+)/;
export const escortJobId = (report: Pick<Report, 'id'>): JobId => `escort_${report.id}`;
export const searchJobId = (report: Report): JobId => `search_${report.id}_${report.losses}`;
export const surveyJobId = (sector: Sector): JobId => `survey_${sector.name}_${sector.surveys + 1}`;

/** Turns the semantic map into jobs: an escort for each report, a search for a missing one, a survey for each sector. */
export class JobBoard {
  readonly #map: SemanticMap;
  readonly #roles: Readonly<Record<Order['do'], readonly Role[]>>;
  /** Each sector's latest survey job, since a large map lists hundreds of them again and again. */
  readonly #surveys = new Map<Sector, { readonly round: number; readonly work: Work }>();

  constructor(map: SemanticMap) {
    this.#map = map;
    const fliers = [...map.robots.values()].filter(({ flies }) => flies);
    const anybody = [{ name: 'robot', robotTypes: [AERIAL, GROUND] }];
    this.#roles = {
      go_to: anybody,
      inspect: anybody,
      local_search: anybody,
      explore: [{ name: 'surveyor', robotTypes: [fliers.length > 0 ? AERIAL : GROUND] }],
      escort: [{ name: 'escort', robotTypes: fliers[0]?.mayEscort ? [GROUND, AERIAL] : [GROUND] }],
    };
  }

  list(): Job[] {
    const { reports, sectors } = this.#map;
    const jobs = [
      ...reports.all().map((report) => this.#forReport(report)),
      ...sectors.map((sector) => this.#forSector(sector)),
    ];
    return jobs.filter((job) => job !== undefined);
  }

  find(id: JobId): Work | undefined {
    const [, kind, subject = ''] = JOB_ID.exec(id) ?? [];
    const report = this.#map.reports.get(subject);
    const sector = kind === 'survey' ? this.#map.sectors[Number(subject.slice(1))] : undefined;
    const job = report ? this.#forReport(report) : sector && this.#forSector(sector);
    return job?.id === id ? job : undefined;
  }

  /** Also for a copy of a listed job. */
  workOf(job: Job): Work | undefined {
    if (!(job instanceof Work)) return this.find(job.id);
    const { order, sector } = job;
    // A job from another copy of the map holds that copy's report or sector.
    if (sector) return sector === this.#map.sectors[Number(sector.name.slice(1))] ? job : this.find(job.id);
    const report = order.do === 'escort' && this.#map.reports.get(order.report.id);
    return report && report !== order.report ? this.#escort(report) : job;
  }

  forOrder(order: Order): Work {
    if (order.do === 'escort') return this.#escort(order.report);
    const text = formatAction(toAction(order));
    return this.#make(order, { id: text, goal: text, uses: [], background: order.do === 'explore' });
  }

  #forReport(report: Report): Work | undefined {
    const { id, region, missingStep, seenStep, perhaps } = report;
    if (missingStep === undefined) return this.#escort(report);
    if (perhaps) return undefined;
    const order = { do: 'local_search', region, radius: missingStep - seenStep <= FRESH_STEPS ? 1 : 2 } as const;
    return this.#make(order, { id: searchJobId(report), goal: `Search around ${region.id} for ${id}`, uses: [id] });
  }

  #escort(report: Report): Work {
    const { id, region, escortedBy } = report;
    const goal = `Escort ${id} from ${region.id} to safety`;
    return this.#make(
      { do: 'escort', report },
      { id: escortJobId(report), goal, uses: [id], heldBy: escortedBy ? [escortedBy] : undefined },
    );
  }

  #forSector(sector: Sector): Work | undefined {
    const { name, regions, surveyedStep, surveys } = sector;
    if (surveyedStep !== null && this.#map.step - surveyedStep < SURVEY_DUE_STEPS) return undefined;
    const last = this.#surveys.get(sector);
    if (last?.round === surveys) return last.work;
    const goal = formatAction(toAction({ do: 'explore', regions }));
    const work = this.#make(
      { do: 'explore', regions },
      { id: surveyJobId(sector), goal, uses: [name], background: true },
      sector,
    );
    this.#surveys.set(sector, { round: surveys, work });
    return work;
  }

  #make(order: Order, fields: JobFields, sector?: Sector): Work {
    return new Work(fields, this.#roles[order.do], order, sector);
  }
}
