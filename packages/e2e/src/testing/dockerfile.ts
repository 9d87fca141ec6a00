import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';

/**
 * Follows a Dockerfile without an engine: each stage is a folder, and each RUN is a native process.
 * Only what changes the image's own system is left out. Gives the stages' folders and the image's environment.
 */
export async function buildNatively(context, into, extraEnv) {
  const stages = {};
  let stage;
  for (const line of readFileSync(join(context, 'Dockerfile'), 'utf8').split('\n')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') {
      const name = words[2] ?? 'image';
      stage = stages[name] = { folder: join(into, name), env: { ...stages[words[0]]?.env } };
      mkdirSync(stage.folder, { recursive: true });
    } else if (instruction === 'ENV') {
      Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.split('='))));
    } else if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=')
        ? stages[words.shift().slice('--from='.length)].folder
        : context;
      const target = join(stage.folder, words.pop());
      for (const source of words.map((path) => join(from, path.replace('/app/', '')))) {
        cpSync(source, statSync(source).isFile() ? join(target, basename(source)) : target, {
          recursive: true,
          verbatimSymlinks: true,
        });
      }
    } else if (instruction === 'RUN') {
      const steps = words
        .join(' ')
        .split(' && ')
        .filter((step) => !/^(apk|ln|install) /.test(step));
      for (const step of steps)
        await execa(step, {
          shell: true,
          cwd: stage.folder,
          env: { ...extraEnv, ...stage.env },
          extendEnv: false,
        });
    }
  }
  return stages;
}
