export { episodeService } from './episode/service.ts';
export { graphService } from './graph/service.ts';
export { StoredGraph } from './graph/stored-graph.ts';
export type { Service } from './service.ts';
export { type Serving, serveOnHttp, serveOnStdio } from './transports.ts';
