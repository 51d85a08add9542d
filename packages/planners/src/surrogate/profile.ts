import { existsSync, readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { findName, requireName } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { z } from 'zod';
import { profilesFolder } from '../locations.ts';

const chance = z.number().min(0).max(1);
const seconds = z.number().min(0).max(3600).default(0);

const latencySchema = z.strictObject({
  baseSeconds: seconds,
  secondsPerThousandInputTokens: seconds,
  secondsPerThousandOutputTokens: seconds,
  sigma: z.number().min(0).max(3).default(0).describe('Log-normal spread around that mean'),
});

export const surrogateProfileSchema = z.strictObject({
  name: z.string().trim().min(1).optional().describe('What figures are labelled with; the file’s name when left out'),
  description: z.string().optional(),
  overlook: chance
    .default(0)
    .describe('Misses what one agent has claimed or assigned, for each 1,000 characters shown'),
  misassign: chance.default(0).describe('Gives a job to an unfit or busy robot, for each robot that it plans for'),
  falseClaim: chance.default(0).describe('Claims a job that it does not do, for each robot that it plans for'),
  wrongAction: chance.default(0).describe('Gives an action a wrong target, for each action written'),
  padWait: chance.default(0).describe('Waits for no reason before an action, for each action written'),
  padSteps: z.number().min(1).max(100_000).default(20).describe('The mean length of such a wait'),
  cutWait: chance.default(0).describe('Cuts a timed wait short, for each one written'),
  invalidReply: chance.default(0).describe('Gives a reply that cannot be used, for each 1,000 tokens in and out'),
  randomChoice: chance.default(0).describe('Chooses among jobs of nearly equal cost at random, for each decision'),
  catchSlip: chance.default(1).describe('Notices a fault in a plan that it is asked to check, for each fault'),
  latency: latencySchema.optional().describe('How long a call takes; the loop’s seeded latency when left out'),
});

export type SurrogateProfile = z.input<typeof surrogateProfileSchema>;
export type FullProfile = z.output<typeof surrogateProfileSchema> & { readonly name: string };
export type LatencyModel = z.output<typeof latencySchema>;

function builtInProfiles(): string[] {
  return readdirSync(profilesFolder).map((file) => basename(file, '.yaml'));
}

/** A built-in profile by its name, or a YAML or JSON file. */
export function readProfile(reference: string): FullProfile {
  const names = builtInProfiles();
  const isFile = !findName(reference, names) && (extname(reference) !== '' || existsSync(reference));
  const file = isFile ? reference : join(profilesFolder, `${requireName('surrogate profile', reference, names)}.yaml`);
  const { value } = readDataFile(file, surrogateProfileSchema);
  return { ...value, name: value.name ?? basename(file, extname(file)) };
}

/** The chance of something that has this chance at each of several independent occasions. */
export function chanceOver(occasions: number, rate: number): number {
  return 1 - (1 - rate) ** occasions;
}
