import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { migrate } from '@holdfast/db';
import { backendFor, freePort, holdfastProcess, type Server } from '@holdfast/devstack';
import { assemble, type Environment } from '@holdfast/service';
import { claimFolder, dataFolder, localUrls, publishInstance } from './data-folder.ts';
import type { Instance } from './one-process.ts';
import { writePrivate } from './private-file.ts';

/** Ingress, the ledger, Postgres and Kafka as processes of their own, each started again when it dies. */
export const startStack = (given: Environment, main: string): Promise<Instance> =>
  assemble(async (onStop) => {
    const folder = dataFolder(given);
    const env = await claimFolder(folder, given, onStop);
    const servers: Partial<Record<'ingress' | 'ledger' | 'postgres' | 'kafka', Server>> = {};

    const stackFile = join(folder, 'stack.json');
    onStop(() => rm(stackFile, { force: true }));
    function onChange() {
      if (!servers.ingress) return;
      const names = ['ingress', 'ledger', 'postgres', 'kafka'] as const;
      const pids = Object.fromEntries(names.map((name) => [name, servers[name]?.pid() ?? null]));
      writePrivate(
        stackFile,
        JSON.stringify({ databaseUrl: env.DATABASE_URL, kafkaBrokers: env.KAFKA_BROKERS, pids }),
      );
    }

    if (!env.DATABASE_URL) {
      const backend = await backendFor(folder);
      const postgres = await backend.postgres({
        folder: join(folder, 'postgres'),
        password: env.POSTGRES_PASSWORD ?? '',
        onChange,
      });
      onStop((servers.postgres = postgres).stop);
      env.DATABASE_URL = postgres.url;
    }
    if (!env.KAFKA_BROKERS) {
      const kafka = await (await backendFor(folder)).kafka({ folder: join(folder, 'kafka'), onChange });
      onStop((servers.kafka = kafka).stop);
      env.KAFKA_BROKERS = kafka.brokers;
    }
    await migrate(env.DATABASE_URL);

    env.INGRESS_INTERNAL_PORT ??= String(await freePort());
    env.INGRESS_INTERNAL_URL = `http://127.0.0.1:${env.INGRESS_INTERNAL_PORT}`;
    env.LEDGER_URL = localUrls(env).LEDGER_URL;
    publishInstance(folder, env, onStop);
    for (const command of ['ledger', 'ingress'] as const) {
      const service = (servers[command] = holdfastProcess({ main, command, env, onChange }));
      onStop(service.stop);
      await service.start();
    }
    return { env };
  });
