import fc from 'fast-check';
import { deliveryRecords, receiptRecords } from './records.ts';

const records = deliveryRecords('secret');
const text = fc.string({ unit: 'binary', maxLength: 40 });
const amount = fc.bigInt(0n, 10n ** 38n - 1n);
const common = {
  deliveryId: fc.uuid(),
  provider: text,
  key: fc.uuid(),
  digest: fc.uuid(),
  receivedAtMs: fc.nat(),
  currency: text,
};
const record = (kind, fields) =>
  fc.record({ kind: fc.constant(kind), ...common, ...fields }, { noNullPrototype: true });
const anyEvent = fc.oneof(
  record('deposit', { depositId: text, account: text, amount, fee: amount }),
  record('request', { account: text, amount, approval: fc.constantFrom('inline', 'external') }),
  record('completion', { withdrawalId: text }),
  record('failure', { withdrawalId: text, retryable: fc.boolean(), conflictsWith: fc.uuid() }),
  record('unpostable', { reason: fc.constant('missing_amount'), detail: text }),
);
const event = fc.array(anyEvent, { maxLength: 3 });
const sealed = event.map((content) => Buffer.from(records.seal(content)));

test('each event comes out as it went in', () => {
  fc.assert(
    fc.property(event, (content) =>
      expect(records.open(Buffer.from(records.seal(content)))).toEqual({ content }),
    ),
  );
});

test('a record with any one bit changed is refused', () => {
  fc.assert(
    fc.property(sealed, fc.nat(), fc.nat(7), (value, place, bit) => {
      value[place % value.length] ^= 1 << bit;
      expect(records.open(value)).toHaveProperty('fault');
    }),
  );
});

test('a record that is cut short, or is noise, is refused without throwing', () => {
  const cutShort = fc
    .tuple(sealed, fc.nat())
    .map(([value, length]) => value.subarray(0, length % value.length));
  const noise = fc
    .uint8Array({ maxLength: 200, size: 'max' })
    .map((bytes) => Buffer.concat([Buffer.from('v1.'), bytes]));
  fc.assert(
    fc.property(fc.oneof(cutShort, noise), (value) => expect(records.open(value)).toHaveProperty('fault')),
  );
});

test('a record is good under one secret, on one topic, in one version', () => {
  const value = records.seal([{ kind: 'probe', id: 'p', partition: 0 }]);
  expect(deliveryRecords('other').open(Buffer.from(value)).fault).toMatch('MAC');
  expect(receiptRecords('secret').open(Buffer.from(value)).fault).toMatch('MAC');
  expect(records.open(Buffer.from(value.replace('v1', 'v2'))).fault).toMatch('not a v1 record');
  expect(records.open(Buffer.from(records.seal([{ kind: 'novel' }]))).fault).toMatch(
    'unknown to this release',
  );
});
