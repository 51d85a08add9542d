export * from './observation.ts';
export * from './stdio/environment.ts';
export * from './teams.ts';
export * from './timed-world.ts';
