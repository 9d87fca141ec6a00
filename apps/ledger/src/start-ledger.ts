import { createProducer, kafkaSettings, openTopic } from '@holdfast/broker';
import { openDatabase, sql } from '@holdfast/db';
import { ingressContract, ledgerContract, type IngressPort, type LedgerPort } from '@holdfast/events';
import { loadApis } from '@holdfast/providers';
import {
  answerProblems,
  assemble,
  connectPort,
  createApp,
  createLog,
  listen,
  readSettings,
  serveHealth,
  serveMetrics,
  servePort,
  SetupError,
  type Environment,
  type Repeating,
  type Stop,
} from '@holdfast/service';
import { serveApi } from './api/serve-api.ts';
import { serveConsole } from './api/serve-console.ts';
import { consumeDeliveries } from './intake/consume-deliveries.ts';
import { flagStaleHolds } from './intake/flag-stale-holds.ts';
import { createLedgerPort } from './intake/ledger-port.ts';
import { watchBacklog } from './metrics.ts';
import { pruneMessages } from './outbox/prune-messages.ts';
import { sendMessages } from './outbox/send-messages.ts';
import { decisionSink, kafkaSink, webhookSink } from './outbox/sinks.ts';
import { createPoster } from './posting/poster.ts';
import { ledgerSettings, policyOf } from './settings.ts';

/** Given an ingress in the same process, the ledger calls it directly and can do without Kafka. */
export const startLedger = (
  env: Environment,
  localIngress?: () => IngressPort,
): Promise<{ port: LedgerPort; stop: Stop }> =>
  assemble(async (onStop) => {
    const settings = readSettings(ledgerSettings, env);
    const { INTERNAL_SECRET: secret, NOTIFY_URL, NOTIFY_SECRET } = settings;
    const needsKafka = !localIngress || settings.NOTIFY_KAFKA || Boolean(env.KAFKA_BROKERS);
    const kafka = needsKafka ? readSettings(kafkaSettings, env) : undefined;
    const providers = loadApis(env);
    const policy = policyOf(settings, providers);
    if (
      policy.approvalAbove.size > 0 &&
      [...providers.values()].every(({ approval }) => approval !== 'external')
    ) {
      throw new SetupError(
        'WITHDRAW_APPROVAL_ABOVE needs external approval: an inline request cannot wait for a person.',
      );
    }
    const log = createLog('ledger', settings.LOG_LEVEL);

    const database = openDatabase(settings.DATABASE_URL);
    onStop(database.close);
    if (settings.START_PAUSED) {
      const pause = { name: settings.START_PAUSED, since: new Date(), reason: 'START_PAUSED is set' };
      await database.prisma.pause.createMany({ data: pause, skipDuplicates: true });
    }
    const senders: Repeating[] = [];
    const { post, stop: stopPosting } = createPoster(database, policy, () =>
      senders.forEach(({ wake }) => wake()),
    );
    onStop(stopPosting);

    const sinks = [decisionSink(providers)];
    if (NOTIFY_URL && NOTIFY_SECRET) sinks.push(webhookSink(NOTIFY_URL, NOTIFY_SECRET));
    if (kafka && settings.NOTIFY_KAFKA) {
      const producer = createProducer(openTopic('events', kafka, log));
      onStop(producer.stop);
      sinks.push(kafkaSink(producer));
    }
    const retries = {
      timeoutMs: settings.OUTBOX_TIMEOUT_MS,
      firstRetryMs: settings.OUTBOX_FIRST_RETRY_MS,
      maxAttempts: settings.OUTBOX_MAX_ATTEMPTS,
    };
    senders.push(...sinks.map((sink) => sendMessages(sink, retries, { query: database.query, post, log })));
    onStop(async () => void (await Promise.all(senders.map(({ stop }) => stop()))));

    const remoteIngress = connectPort(ingressContract, settings.INGRESS_INTERNAL_URL, secret);
    const ingress = localIngress ?? (() => remoteIngress);
    const port = createLedgerPort(database, post, ingress, log);
    if (kafka) onStop(consumeDeliveries(kafka, secret, { port, post, log }));
    onStop(flagStaleHolds(database, post, settings.STALE_HOLD_HOURS * 3_600_000, log));

    if (settings.RETAIN_OUTBOX_DAYS) onStop(pruneMessages(database.query, settings.RETAIN_OUTBOX_DAYS, log));

    // A pool of its own, so that long reads take no connection from posting.
    const reporting = openDatabase(settings.DATABASE_URL, { timeoutMs: 600_000 });
    onStop(reporting.close);
    const app = createApp();
    watchBacklog(database);
    serveMetrics(app);
    if (!localIngress) app.use('/internal', servePort(ledgerContract, port, secret));
    serveHealth(app, () => database.query(sql`SELECT FROM ledger.balances LIMIT 0`), settings.SANDBOX);
    serveApi(app, { ...database, reporting, post, policy, providers, ingress }, settings.API_TOKEN);
    serveConsole(app);
    onStop(await listen(app.use(...answerProblems(log)), settings.BIND_ADDRESS, settings.LEDGER_PORT));
    log.info({ port: settings.LEDGER_PORT }, 'Serving the API');
    return { port };
  });
