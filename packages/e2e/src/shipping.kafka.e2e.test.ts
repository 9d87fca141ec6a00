import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import {
  backendFor,
  freePort,
  holdfastProcess,
  KAFKA_VERSION,
  kafkaNode,
  POSTGRES_ARGS,
} from '@holdfast/devstack';
import { execa } from 'execa';
import { parse } from 'yaml';
import { ROOT, SECRETS } from './system.ts';
import { connect } from './testing/client.ts';
import { buildNatively } from './testing/dockerfile.ts';
import { stoppedAtEnd } from './testing/instance.ts';
import { withdrawal } from './testing/webhooks.ts';

const work = mkdtempSync(join(process.env.TEST_FOLDER, 'shipping-'));
const source = join(work, 'source');
const { services } = parse(readFileSync(join(ROOT, 'docker-compose.yml'), 'utf8'), { merge: true });
// As a user's shell has it, with none of what `npm test` adds. The build cache only saves time.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name))),
  NODE_ENV: undefined,
  npm_config_prefer_offline: 'true',
  TURBO_CACHE_DIR: join(ROOT, '.turbo/cache'),
};
const run = (cwd, command, ...args) => execa(command, args, { cwd, env, extendEnv: false });
let stages;

beforeAll(async () => {
  const { stdout } = await run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\n'))
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
  stages = await buildNatively(source, join(work, 'stages'), env);
}, 600_000);

async function expectMainJob({ INGRESS_PORT, LEDGER_PORT }) {
  const h = await connect(`http://127.0.0.1:${INGRESS_PORT}`, `http://127.0.0.1:${LEDGER_PORT}`);
  const user = await h.funded('100');
  await h.ack(withdrawal(user, '40').request);
  await h.expectStanding(user, '60.00/40.00');
  expect(await (await fetch(`http://127.0.0.1:${LEDGER_PORT}/`)).text()).toContain('<title>Holdfast</title>');
}

test('the compose file publishes only the webhook port, pins its images and holds no password', () => {
  const all = Object.values(services);
  expect(all.flatMap(({ ports = [] }) => ports).filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([
    '${INGRESS_PORT:-8080}:8080',
  ]);
  expect([services.postgres.ports, services.kafka.ports]).toEqual([undefined, undefined]);
  expect(all.flatMap(({ image }) => image ?? []).filter((image) => !/:v?\d+\.\d+/.test(image))).toEqual([]);
  expect(
    all
      .flatMap(({ environment = {} }) => Object.entries(environment))
      .filter(([name, value]) => /(SECRET|PASSWORD|TOKEN)$/.test(name) && value),
  ).toEqual([]);
  expect([services.postgres.command.split(' ').slice(1), services.kafka.image]).toEqual([
    POSTGRES_ARGS,
    `apache/kafka:${KAFKA_VERSION}`,
  ]);
});

test("the image's files run the compose file's own commands and settings", async () => {
  const data = join(work, 'data');
  mkdirSync(data);
  const ports = Object.fromEntries(
    await Promise.all([8080, 8081, 8082, 9092, 9093].map(async (port) => [port, await freePort()])),
  );
  const local = (text) =>
    text
      .replace(/^\/data/, data)
      .replace(
        /(?:[\w.]+(:))?\b(808\d|909\d)\b/g,
        (_, colon, port) => `${colon ? '127.0.0.1:' : ''}${ports[port]}`,
      );
  const shell = { ABSTRAPAY_SECRET: SECRETS.ABSTRAPAY_SECRET, API_TOKEN: SECRETS.API_TOKEN };
  const settingsOf = (name) =>
    Object.entries({ ...stages.image.env, ...services[name].environment }).map(([key, value]) => [
      key,
      value === null ? shell[key] : local(value),
    ]);
  const envOf = (name) => ({
    PATH: env.PATH,
    ...Object.fromEntries(settingsOf(name)),
    BIND_ADDRESS: '127.0.0.1',
    INGRESS_INTERNAL_PORT: `${ports[8082]}`,
  });
  const main = join(stages.image.folder, 'dist/holdfast/bin/main.js');
  const runOnce = (name, args = services[name].command) =>
    execa(main, args, { env: envOf(name), extendEnv: false });

  await runOnce('secrets');
  const password = readFileSync(
    join(data, services.postgres.environment.POSTGRES_PASSWORD_FILE.replace('/secrets/', '')),
    'utf8',
  );
  await runOnce('secrets');
  const secrets = readFileSync(join(data, 'secrets.env'), 'utf8');
  expect(parseEnv(secrets).DATABASE_URL).toBe(
    `postgres://${services.postgres.environment.POSTGRES_USER}:${password}@postgres:5432/postgres`,
  );
  const postgres = stoppedAtEnd(
    await (await backendFor(work)).postgres({ folder: join(work, 'postgres'), password }),
  );
  writeFileSync(join(data, 'secrets.env'), secrets.replace('postgres:5432', new URL(postgres.url).host));

  const properties = Object.fromEntries(
    Object.entries(services.kafka.environment).map(([name, value]) => [
      name.slice('KAFKA_'.length).toLowerCase().replaceAll('_', '.'),
      local(value),
    ]),
  );
  await stoppedAtEnd(await kafkaNode({ folder: join(work, 'kafka'), port: ports[9092], properties })).start();
  await runOnce('migrate');
  for (const name of ['ledger', 'ingress']) {
    await stoppedAtEnd(
      holdfastProcess({
        main,
        command: services[name].command[0],
        env: envOf(name),
        logFile: join(work, `${name}.log`),
      }),
    ).start();
    expect((await fetch(local(services[name].healthcheck.test.at(-1)))).status).toBe(200);
  }
  await expectMainJob(envOf('ingress'));
  expect((await runOnce('ledger', ['verify'])).stdout).toContain('All is in order');
}, 300_000);

const SPECS = {
  async tarball() {
    const { stdout } = await run(stages.build.folder, 'npm', 'pack', '--silent', '--pack-destination', work);
    return join(work, stdout.split('\n').at(-1));
  },
  async 'git URL'() {
    for (const args of [
      'init -q',
      'add .',
      '-c user.name=test -c user.email=test@example.com commit -qm test',
    ])
      await run(source, 'git', ...args.split(' '));
    return `git+file://${source}`;
  },
};

test.each(Object.keys(SPECS))(
  'installed from a %s, `holdfast start` runs the main job',
  async (kind) => {
    const folder = mkdtempSync(join(work, 'user-'));
    writeFileSync(join(folder, 'package.json'), '{}');
    await run(folder, 'npm', 'install', await SPECS[kind]());
    expect(
      ['jest', 'testcontainers', 'bullmq', 'typescript-eslint', 'vite'].filter((name) =>
        existsSync(join(folder, 'node_modules', name)),
      ),
    ).toEqual([]);

    const settings = {
      ...env,
      ...SECRETS,
      HOLDFAST_BACKEND: '',
      HOLDFAST_DATA: join(folder, '.data'),
      INGRESS_PORT: `${await freePort()}`,
      LEDGER_PORT: `${await freePort()}`,
    };
    const holdfast = stoppedAtEnd(
      holdfastProcess({
        main: join(folder, 'node_modules/.bin/holdfast'),
        command: 'start',
        env: settings,
        logFile: join(folder, 'log'),
      }),
    );
    await holdfast.start();
    await expectMainJob(settings);
    await holdfast.stop();
  },
  600_000,
);
