export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

export type AgentId = string;
export type RobotId = string;
export type JobId = string;

/** A titled piece of text that an agent is shown. */
export interface Section {
  readonly title: string;
  readonly text: string;
}
