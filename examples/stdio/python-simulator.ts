import { defineStdioEnvironment } from 'teamgraph';

export default defineStdioEnvironment({
  name: 'inspection',
  description: 'Rovers inspect the valves along a pipeline, in a simulator written in Python',
  tasks: ['pipeline'],
  command: 'python3',
  args: ['simulator.py'],
  folder: new URL('.', import.meta.url),
});
