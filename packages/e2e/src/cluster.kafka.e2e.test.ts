import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort, kafkaNode, SINGLE_BROKER } from '@holdfast/devstack';
import { execa } from 'execa';
import { postingResumes } from './chaos/canary.ts';
import { withAdmin } from './kafka-admin.ts';
import { eventually } from './testing/eventually.ts';
import { startInstance, stoppedAtEnd } from './testing/instance.ts';
import { faultsOfSimulation } from './testing/simulation.ts';

const newFolder = () => mkdtemp(join(process.env.TEST_FOLDER, 'cluster-'));

test('on three brokers, topics are replicated safely, and losing one under load loses nothing', async () => {
  const folder = await newFolder();
  const ports = await Promise.all(
    [1, 2, 3].map(async (id) => ({ id, port: await freePort(), controller: await freePort() })),
  );
  const nodes = await Promise.all(
    ports.map(async ({ id, port, controller }) => {
      const properties = {
        ...SINGLE_BROKER,
        'node.id': `${id}`,
        listeners: `PLAINTEXT://127.0.0.1:${port},CONTROLLER://127.0.0.1:${controller}`,
        'controller.quorum.voters': ports.map((node) => `${node.id}@127.0.0.1:${node.controller}`).join(),
        'offsets.topic.replication.factor': '3',
      };
      return stoppedAtEnd(await kafkaNode({ folder: join(folder, `kafka-${id}`), port, properties }));
    }),
  );
  await Promise.all(nodes.map(({ start }) => start()));
  const kafkaBrokers = ports.map(({ port }) => `127.0.0.1:${port}`).join();
  await eventually(async () =>
    expect((await withAdmin(kafkaBrokers, (admin) => admin.describeCluster())).brokers).toHaveLength(3),
  );
  const h = await startInstance({}, { kafkaBrokers });
  await postingResumes(h);

  const name = `${h.env.KAFKA_TOPIC_PREFIX}.deliveries`;
  const [{ topics }, { resources }] = await withAdmin(kafkaBrokers, (admin) =>
    Promise.all([
      admin.fetchTopicMetadata({ topics: [name] }),
      admin.describeConfigs({ resources: [{ type: 2, name, configNames: ['min.insync.replicas'] }] }),
    ]),
  );
  expect([
    topics[0].partitions.map(({ replicas }) => replicas.length),
    resources[0].configEntries[0].configValue,
  ]).toEqual([[3, 3, 3, 3], '2']);

  let [acknowledged, isOver] = [0, false];
  const playing = faultsOfSimulation(h, (traffic) => ((acknowledged = traffic.acknowledged), isOver));
  await eventually(() => expect(acknowledged).toBeGreaterThan(1000));
  const victim = nodes[topics[0].partitions[0].leader - 1];
  process.kill(victim.pid(), 'SIGKILL');
  await victim.stop();
  await postingResumes(h).finally(() => (isOver = true));
  expect([await playing, await h.findings()]).toEqual([[], []]);
  await h.stop();
  // A broker that has lost its quorum would take minutes over a clean stop.
  for (const { pid, stop } of nodes.filter((node) => node.pid())) {
    process.kill(pid(), 'SIGKILL');
    await stop();
  }
}, 300_000);

test('a broker that requires TLS and SASL/SCRAM carries deposits', async () => {
  const folder = await newFolder();
  const [port, internal, controller] = [await freePort(), await freePort(), await freePort()];
  const [keystore, certificate] = [join(folder, 'broker.p12'), join(folder, 'broker.pem')];
  const store = ['-alias', 'broker', '-keystore', keystore, '-storepass', 'only-a-test'];
  await execa('keytool', [
    '-genkeypair',
    ...store,
    '-keyalg',
    'EC',
    '-dname',
    'CN=broker',
    '-ext',
    'SAN=IP:127.0.0.1',
  ]);
  await execa('keytool', ['-exportcert', ...store, '-rfc', '-file', certificate]);
  const properties = {
    ...SINGLE_BROKER,
    listeners: `SASL_SSL://127.0.0.1:${port},PLAINTEXT://127.0.0.1:${internal},CONTROLLER://127.0.0.1:${controller}`,
    'controller.quorum.voters': `1@127.0.0.1:${controller}`,
    'listener.security.protocol.map': 'SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT',
    'ssl.keystore.location': keystore,
    'ssl.keystore.password': 'only-a-test',
    'sasl.enabled.mechanisms': 'SCRAM-SHA-512',
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config':
      'org.apache.kafka.common.security.scram.ScramLoginModule required;',
  };
  const formatArgs = ['--add-scram', 'SCRAM-SHA-512=[name=holdfast,password=only-a-test]'];
  await stoppedAtEnd(
    await kafkaNode({ folder: join(folder, 'kafka'), port, properties, formatArgs }),
  ).start();

  const login = {
    KAFKA_TLS: 'true',
    NODE_EXTRA_CA_CERTS: certificate,
    KAFKA_SASL_USERNAME: 'holdfast',
    KAFKA_SASL_PASSWORD: 'only-a-test',
  };
  const h = await startInstance(login, { kafkaBrokers: `127.0.0.1:${port}` });
  await h.expectStanding(await h.funded('10'), '10.00/0.00');
});
