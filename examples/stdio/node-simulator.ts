import { defineStdioEnvironment } from 'teamgraph';

export default defineStdioEnvironment({
  name: 'inspection',
  description: 'Rovers inspect the valves along a pipeline, in a simulator that runs as another process',
  tasks: ['pipeline'],
  command: process.execPath,
  args: ['simulator.mjs'],
  folder: new URL('.', import.meta.url),
});
