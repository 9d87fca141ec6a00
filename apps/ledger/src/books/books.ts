import { newId, type Amount, type Event } from '@holdfast/events';
import {
  causeId,
  type AccountRef,
  type Balance,
  type Call,
  type Cause,
  type Entry,
  type Fact,
  type Hold,
  type Message,
  type Payment,
  type Policy,
  type Review,
  type Status,
} from './model.ts';

/** The rows that one batch needs, locked where they can change. */
export interface Loaded {
  balances: Balance[];
  facts: Fact[];
  holds: Hold[];
  payments: Payment[];
  reviews: Review[];
  messages: Message[];
  calls: Call[];
  statuses: { account: string; status: Status }[];
  /** What counts against each daily limit. */
  withdrawn: (AccountRef & { amount: Amount })[];
  pauses: { name: string }[];
}

interface Changes {
  balances: Set<Balance>;
  entries: Entry[];
  facts: Fact[];
  holds: Set<Hold>;
  payments: Set<Payment>;
  /** The events that were new. */
  events: Event[];
  reviews: Set<Review>;
  messages: Set<Message>;
  calls: Call[];
}

export type Movement = AccountRef &
  Pick<Entry, 'kind' | 'debit' | 'credit' | 'amount'> &
  Partial<Pick<Entry, 'fee' | 'holdId' | 'provider' | 'reference' | 'category' | 'reverses'>>;

const pairKey = (scope: string, id: string): string => `${scope}\0${id}`;
export const accountKey = ({ account, currency }: AccountRef): string => pairKey(currency, account);

function present<Row>(row: Row | undefined, what: string): Row {
  if (row === undefined) throw new Error(`A rule asked for ${what} that was not loaded`);
  return row;
}

/** The part of the ledger that a batch works on, in memory. The rules change it, and it keeps what to save. */
export class Books {
  readonly changes: Changes = {
    balances: new Set(),
    entries: [],
    facts: [],
    holds: new Set(),
    payments: new Set(),
    events: [],
    reviews: new Set(),
    messages: new Set(),
    calls: [],
  };
  /** Goes up with each change. */
  revision = 0;
  readonly now: Date;
  readonly policy: Policy;
  /** Either pause stops withdrawals. */
  readonly withdrawalsPaused: boolean;
  readonly postingPaused: boolean;

  readonly #balances: Map<string, Balance>;
  readonly #facts: Map<string, Fact>;
  readonly #holds = new Map<string, Hold>();
  readonly #withdrawals = new Map<string, Hold>();
  readonly #payments: Map<string, Payment>;
  readonly #reviews: Review[];
  readonly #messages: Message[];
  readonly #calls: Map<string | null, Call>;
  readonly #statuses: Map<string, Status>;
  readonly #withdrawn: Map<string, Amount>;
  readonly #positions = new Map<string, number>();

  constructor(loaded: Loaded, policy: Policy, now: Date) {
    this.now = now;
    this.policy = policy;
    this.withdrawalsPaused = loaded.pauses.length > 0;
    this.postingPaused = loaded.pauses.some(({ name }) => name === 'posting');
    this.#balances = new Map(loaded.balances.map((row) => [accountKey(row), row]));
    this.#facts = new Map(loaded.facts.map((row) => [row.key, row]));
    this.#payments = new Map(loaded.payments.map((row) => [row.key, row]));
    this.#reviews = loaded.reviews;
    this.#messages = loaded.messages;
    this.#calls = new Map(loaded.calls.map((row) => [row.idempotencyKey, row]));
    this.#statuses = new Map(loaded.statuses.map((row) => [row.account, row.status]));
    this.#withdrawn = new Map(loaded.withdrawn.map((row) => [accountKey(row), row.amount]));
    for (const hold of loaded.holds) this.#index(hold);
  }

  balance(ref: AccountRef): Balance {
    return present(this.#balances.get(accountKey(ref)), 'a balance');
  }

  status(account: string): Status {
    return this.#statuses.get(account) ?? this.policy.defaultStatus;
  }

  withdrawnToday(ref: AccountRef): Amount {
    return this.#withdrawn.get(accountKey(ref)) ?? 0n;
  }

  countWithdrawn(ref: AccountRef, amount: Amount): void {
    this.#withdrawn.set(accountKey(ref), this.withdrawnToday(ref) + amount);
  }

  /** The only way that a balance changes. */
  post(movement: Movement, cause: Cause): Entry {
    const { kind, debit, credit, amount } = movement;
    const balance = this.balance(movement);
    if (debit === 'available' || debit === 'held') balance[debit] -= amount;
    if (credit === 'available' || credit === 'held') balance[credit] += amount;
    balance.version += 1;
    // Never earlier than the entry before it, whichever replica's clock timed that one.
    if (this.now > balance.updatedAt) balance.updatedAt = this.now;

    const id = causeId(cause);
    const position = (this.#positions.get(id) ?? 0) + 1;
    this.#positions.set(id, position);
    const occurredAtMs = cause.event?.occurredAtMs;
    const entry: Entry = {
      causeId: id,
      position,
      byCall: !cause.event,
      balanceId: balance.id,
      version: balance.version,
      postedAt: balance.updatedAt,
      occurredAt: occurredAtMs === undefined ? null : new Date(occurredAtMs),
      kind,
      debit,
      credit,
      amount,
      available: balance.available,
      held: balance.held,
      fee: movement.fee ?? null,
      holdId: movement.holdId ?? null,
      provider: movement.provider ?? null,
      reference: movement.reference ?? null,
      category: movement.category ?? null,
      reason: cause.reason ?? null,
      reverses: movement.reverses ?? null,
    };
    this.changes.balances.add(balance);
    this.changes.entries.push(entry);
    this.revision += 1;
    return entry;
  }

  fact(key: string): Fact | undefined {
    return this.#facts.get(key);
  }

  remember(key: string, cause: Cause, outcome: Fact['outcome'], digest = key): void {
    const fact = { key, digest, causeId: causeId(cause), outcome };
    this.#facts.set(key, fact);
    this.changes.facts.push(fact);
    this.revision += 1;
  }

  hold(id: string): Hold | undefined {
    return this.#holds.get(id);
  }

  holds(matches: (hold: Hold) => boolean): Hold[] {
    return [...this.#holds.values()].filter(matches);
  }

  /** A missing row locks nothing. Whoever finds none must put the id on a hold, so that a race fails the insert. */
  withdrawal(provider: string, providerId: string): Hold | undefined {
    const hold = this.#withdrawals.get(pairKey(provider, providerId));
    return hold?.providerId === providerId ? hold : undefined;
  }

  addHold(fields: Pick<Hold, 'kind' | 'currency'> & Partial<Hold>): Hold {
    const hold: Hold = {
      id: newId(),
      createdAt: this.now,
      updatedAt: this.now,
      state: 'unknown',
      answered: false,
      idless: false,
      staleAt: null,
      origin: null,
      provider: null,
      providerId: null,
      reference: null,
      account: null,
      amount: null,
      paid: null,
      denial: null,
      address: null,
      mergedInto: null,
      ...fields,
    };
    return this.changeHold(hold, {});
  }

  changeHold<Fields extends Partial<Hold>>(hold: Hold, fields: Fields): Hold & Fields {
    // The time of its last change of state, from which the daily limit counts a payout.
    if (fields.state) hold.updatedAt = this.now;
    const changed = Object.assign(hold, fields);
    this.#index(hold);
    this.changes.holds.add(hold);
    this.revision += 1;
    return changed;
  }

  payment(key: string): Payment | undefined {
    return this.#payments.get(key);
  }

  putPayment(payment: Payment, fields: Partial<Payment>): void {
    this.#payments.set(payment.key, Object.assign(payment, fields));
    this.changes.payments.add(payment);
    this.revision += 1;
  }

  openReviews(matches: (review: Review) => boolean): Review[] {
    return this.#reviews.filter((review) => review.status === 'open' && matches(review));
  }

  putReview(review: Review, fields?: Partial<Review>): void {
    if (fields) Object.assign(review, fields);
    else this.#reviews.push(review);
    this.changes.reviews.add(review);
    this.revision += 1;
  }

  messages(matches: (message: Message) => boolean): Message[] {
    return this.#messages.filter(matches);
  }

  queue(fields: Pick<Message, 'sink' | 'payload' | 'account'> & Partial<Message>): void {
    const message: Message = {
      id: newId(),
      createdAt: this.now,
      dueAt: this.now,
      attempts: 0,
      state: 'pending',
      holdId: null,
      approves: false,
      lastError: null,
      ...fields,
    };
    if (message.holdId) this.#messages.push(message);
    this.changeMessage(message, {});
  }

  changeMessage(message: Message, fields: Partial<Message>): void {
    this.changes.messages.add(Object.assign(message, fields));
    this.revision += 1;
  }

  call(idempotencyKey: string): Call | undefined {
    return this.#calls.get(idempotencyKey);
  }

  recordCall(call: Call): void {
    this.#calls.set(call.idempotencyKey, call);
    this.changes.calls.push(call);
  }

  #index(hold: Hold) {
    this.#holds.set(hold.id, hold);
    if (hold.provider && hold.providerId)
      this.#withdrawals.set(pairKey(hold.provider, hold.providerId), hold);
  }
}
