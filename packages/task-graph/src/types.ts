/** A task's identity: `k1`, `k2`, ... Among replicas, `k1@ann`, or `k:KEY` for a task with a key. */
export type TaskId = string;
/** One immutable version of a task: `q1`, `q2`, ... Among replicas, `q1@ann`. */
export type VersionId = string;

/** What a task is for. `data` is the host's own JSON payload. */
export interface TaskSpec<S = unknown> {
  goal: string;
  rule?: string;
  data?: S;
}

export interface TaskState<T = unknown> {
  note: string;
  data?: T;
}

/** Who made a call, and when. */
export interface Stamp {
  author: string;
  step: number;
  seconds: number;
}

/** The outcome of a split or a join. `task` keeps an input's identity; without it the identity is new. */
export interface TaskPart<S = unknown, T = unknown> {
  task?: TaskId;
  spec: TaskSpec<S>;
  state?: TaskState<T>;
}

export type GraphCall<S = unknown, T = unknown> =
  | { op: 'open'; spec: TaskSpec<S>; state?: TaskState<T>; key?: string; after?: TaskId[] }
  | { op: 'edit'; version: VersionId; spec: TaskSpec<S> }
  | { op: 'update'; version: VersionId; state: TaskState<T> }
  | { op: 'split'; version: VersionId; parts: TaskPart<S, T>[] }
  | { op: 'join'; versions: VersionId[]; task?: TaskId; spec: TaskSpec<S>; state?: TaskState<T> }
  | { op: 'close'; task: TaskId }
  | { op: 'attach'; version: VersionId; source: string; payload: string }
  | { op: 'depend'; task: TaskId; on: TaskId }
  | { op: 'lease'; task: TaskId; steps: number; holder?: string; from?: string }
  | { op: 'release'; task: TaskId };

export type GraphOp = GraphCall['op'];
export type CallOf<Op extends GraphOp, S = unknown, T = unknown> = Extract<GraphCall<S, T>, { op: Op }>;

export type RefusalCode =
  | 'INVALID_CALL'
  | 'BAD_REFERENCE'
  | 'UNKNOWN_TASK'
  | 'UNKNOWN_VERSION'
  | 'STALE_VERSION'
  | 'TASK_CLOSED'
  | 'TASK_REPLACED'
  | 'REPEATED_IDENTITY'
  | 'FOREIGN_IDENTITY'
  | 'CYCLE'
  | 'LEASE_HELD';

export interface MadeVersion {
  task: TaskId;
  version: VersionId;
}

export interface GraphSuccess {
  ok: true;
  made: MadeVersion[];
  /** The key of an `open` was known, so `made` names the task that has it. */
  existed?: true;
  /** The call wrote to a stale version, and the write went to a fresh identity. */
  forked?: true;
}

export interface GraphRefusal<S = unknown, T = unknown> {
  ok: false;
  code: RefusalCode;
  message: string;
  /** With `STALE_VERSION`, the version to write to instead, if the task has one. */
  current?: TaskVersion<S, T>;
}

export type GraphResult<S = unknown, T = unknown> = GraphSuccess | GraphRefusal<S, T>;

export interface TaskVersion<S = unknown, T = unknown> extends Stamp {
  id: VersionId;
  task: TaskId;
  spec: TaskSpec<S>;
  state: TaskState<T>;
  op: 'open' | 'edit' | 'update' | 'split' | 'join';
  parents: VersionId[];
}

export interface Evidence extends Stamp {
  /** The exact version that the evidence is about, which may no longer be current. */
  version: VersionId;
  source: string;
  payload: string;
}

/** `replaced`: a split or a join consumed the task, and it closes when the tasks made from it do. */
export type TaskStatus = 'open' | 'replaced' | 'closed';

export interface TaskView<S = unknown, T = unknown> {
  id: TaskId;
  key?: string;
  version: TaskVersion<S, T>;
  /** Evidence on any of the task's versions, oldest first. */
  evidence: Evidence[];
  /** Unfinished prerequisites. */
  after: TaskId[];
  ready: boolean;
  lease?: { holder: string; expiresAtStep: number };
  splitFrom?: TaskId;
  joinedFrom?: TaskId[];
  forkedFrom?: TaskId;
}

/** A call that changed the graph, or (`expire`) a lease that lapsed, whose holder is given as the author. */
export interface HistoryEntry extends Stamp {
  op: GraphOp | 'expire';
  /** The tasks that it made or changed. */
  tasks: TaskId[];
}

export interface GraphView<S = unknown, T = unknown> {
  /** Open tasks, oldest first. */
  tasks: TaskView<S, T>[];
  omittedTasks: number;
  closedTasks: number;
  /** Recent changes, oldest first. */
  history: HistoryEntry[];
}

export interface ViewOptions {
  maxTasks?: number;
  /** For each task. */
  maxEvidence?: number;
  maxHistory?: number;
  /** Open tasks that are shown whatever their age. */
  include?: readonly TaskId[];
}

export interface HeldLease {
  task: TaskId;
  holder: string;
}

/** Names a replicated call, and fixes its place among all the others. */
export interface EntryHeader {
  replica: string;
  /** Counts that replica's entries, from 1. */
  sequence: number;
  /** A hybrid logical clock: the stamp's time, raised where needed to follow every entry that the writer had seen. */
  clock: [seconds: number, tick: number];
  /** The writer's `staleWrites` is `fork`. */
  forks?: true;
}

/** A call that travels between replicas. */
export interface ReplicaEntry<S = unknown, T = unknown> {
  header: EntryHeader;
  call: GraphCall<S, T>;
  stamp: Stamp;
}

/** Which entries a replica has: for each writer, rising ranges of sequence numbers. */
export type Holdings = Record<string, [first: number, last: number][]>;

/** A call whose outcome changed when entries that come before it arrived. */
export interface Conflict<S = unknown, T = unknown> {
  entry: ReplicaEntry<S, T>;
  before: GraphResult<S, T>;
  after: GraphResult<S, T>;
  message: string;
}

export type LogEntry<S = unknown, T = unknown> =
  | { kind: 'call'; call: GraphCall<S, T>; stamp: Stamp; result: GraphResult<S, T>; header?: EntryHeader }
  | { kind: 'expiry'; step: number; expired: HeldLease[]; renewed: HeldLease[] };

export interface TaskGraphOptions<S = unknown, T = unknown> {
  /** What a write to a version that is no longer current does. Default `refuse`. */
  staleWrites?: 'refuse' | 'fork';
  /** `false` keeps no log and forgets the distant past, so that memory stays flat. Default `true`. */
  keepHistory?: boolean;
  /** A lease that falls due is renewed while this is true of its holder. */
  isExecuting?: (holder: string) => boolean;
  /** Receives each log entry as plain JSON, whether or not the graph keeps it. */
  onEntry?: (entry: LogEntry<S, T>) => void;
  /** Makes the graph a replica, under a name that no other replica has. */
  replica?: string;
  /** Receives each entry that this replica writes, to be sent to the others. */
  onWrite?: (entry: ReplicaEntry<S, T>) => void;
  /** Hears when one of this replica's calls, or a lease that it was granted, comes out otherwise after the fact. */
  onConflict?: (conflict: Conflict<S, T>) => void;
}

export interface TaskGraphJson<S = unknown, T = unknown> {
  /** 2 for a replica. */
  format: 1 | 2;
  staleWrites: 'refuse' | 'fork';
  replica?: string;
  /** The step up to which a replica's leases have lapsed. */
  step?: number;
  log: readonly LogEntry<S, T>[];
}
