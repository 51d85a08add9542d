export type Position = readonly [xMetres: number, yMetres: number];

/** What everybody knows of the radio before the mission begins. */
export interface NetworkConditions {
  /** Nothing is lost, late or out of reach. */
  readonly isPerfect: boolean;
  /** The mean delay of one transmission. */
  readonly delaySeconds: number;
  /** After how long a message that is not acknowledged is sent again, if ever. */
  readonly resendSeconds?: number;
  readonly radioRangeMetres?: number;
  readonly robotLinks: 'perfect' | 'radio';
}

/**
 * `progress` ends a wait on another team's job, `update` is a world's own, such as news for a shared map, `repair` is
 * whatever mends a loss, and `plan` and `report` pass between an agent and its robots.
 */
export type TransmissionKind =
  'message' | 'notification' | 'progress' | 'graph' | 'post' | 'update' | 'repair' | 'plan' | 'report';
