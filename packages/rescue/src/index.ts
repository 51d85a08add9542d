export type { RescueObservation } from './belief/observation.ts';
export type { Report } from './belief/reports.ts';
export type { RegionBelief, SemanticMap } from './belief/semantic-map.ts';
export type { Region } from './city/city.ts';
export { type RescueOptions, rescue } from './environment.ts';
export { scenarioSchema } from './scenario/settings.ts';
