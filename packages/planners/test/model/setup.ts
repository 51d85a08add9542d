import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** Any size of SmolLM2 can be converted. */
export const modelRepository = process.env.TEAMGRAPH_TEST_MODEL || 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** As accurate as the full weights, and on a CPU it generates faster than they or the 4-bit formats do. */
const quantisation = 'Q8_0';
const converterScript = fileURLToPath(new URL('./convert-to-gguf.py', import.meta.url));
const converterPackages = ['gguf~=0.19.0', 'huggingface_hub', 'safetensors'];

function cacheFolder(): string {
  return resolve(process.env.TEAMGRAPH_MODEL_CACHE || join(homedir(), '.cache', 'teamgraph'));
}

async function run(purpose: string, program: string, args: string[]): Promise<void> {
  try {
    await promisify(execFile)(program, args);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason = code === 'ENOENT' ? `${program} is not on PATH. Install it and run again.` : message;
    throw new Error(`Cannot ${purpose}: ${reason}`, { cause });
  }
}

/** The `llama-server` on PATH, or else conda-forge's, installed into the cache folder on first use. */
export async function ensureLlamaServer(): Promise<string> {
  if (!spawnSync('llama-server', ['--version']).error) return 'llama-server';
  const prefix = join(cacheFolder(), 'llama.cpp');
  const program = join(prefix, 'bin', 'llama-server');
  if (!existsSync(program)) {
    await run('install llama.cpp (no llama-server is on PATH)', 'micromamba', [
      ...['create', '--yes', '--quiet', '--prefix', prefix],
      ...['--override-channels', '--channel', 'conda-forge', 'llama.cpp=*=cpu*'],
    ]);
  }
  return program;
}

/** The model's GGUF file in the cache folder, downloaded and converted on first use. */
export async function ensureModelFile(): Promise<string> {
  const modelFile = join(cacheFolder(), `${basename(modelRepository)}-${quantisation}.gguf`);
  if (existsSync(modelFile)) return modelFile;
  await mkdir(cacheFolder(), { recursive: true });
  // Built aside and renamed, so that an interrupted run leaves no half-written model.
  const scratch = await mkdtemp(join(cacheFolder(), 'convert-'));
  try {
    const python = join(scratch, 'bin', 'python');
    const converted = join(scratch, 'model.gguf');
    await run('set up the GGUF converter', 'python3', ['-m', 'venv', scratch]);
    await run('set up the GGUF converter', python, ['-m', 'pip', 'install', '--quiet', ...converterPackages]);
    await run(`download and convert ${modelRepository}`, python, [
      converterScript,
      modelRepository,
      quantisation,
      converted,
    ]);
    await rename(converted, modelFile);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return modelFile;
}
