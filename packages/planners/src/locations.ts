import { fileURLToPath } from 'node:url';

export const profilesFolder = fileURLToPath(new URL('../profiles/', import.meta.url));
