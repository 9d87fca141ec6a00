// Makes a checkout runnable: installs when the lock file has changed, then builds what is out of date.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const INSTALLED = 'node_modules/.holdfast-installed';
const TURBO = 'node_modules/.bin/turbo';
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1', CHECKPOINT_DISABLE: '1' };

// Standard output is left to the command that follows the build.
function run(command, args, stdio) {
  const { status, error, stdout, stderr } = spawnSync(command, args, { env, stdio, encoding: 'utf8' });
  if (status === 0) return;
  console.error(error?.message ?? `${stdout ?? ''}${stderr ?? ''}`);
  process.exit(status ?? 1);
}

const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
// npm also runs this at the end of its own install.
const isJustInstalled = ['ci', 'install'].includes(env.npm_command) && existsSync(TURBO);
if (!isJustInstalled && !(existsSync(INSTALLED) && readFileSync(INSTALLED, 'utf8') === lock)) {
  console.error('Installing and building, which takes a minute or two…');
  run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], ['ignore', 2, 2]);
}
writeFileSync(INSTALLED, lock);
run(TURBO, ['run', 'build', '--output-logs=errors-only'], 'pipe');
