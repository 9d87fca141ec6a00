// The parts of the API's replies that the console shows. Amounts stay text throughout.

type Fields<Name extends string> = Record<Name, string>;
type Optional<Name extends string> = Record<Name, string | null>;

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

export type Balance = Fields<'account' | 'currency' | 'available' | 'held'>;

export type Entry = Fields<
  'id' | 'kind' | 'account' | 'currency' | 'amount' | 'debit' | 'credit' | 'postedAt'
> &
  Optional<'deliveryId' | 'callId' | 'holdId' | 'provider' | 'reference' | 'category' | 'reason'> & {
    balance: Balance;
  };

export type Hold = Fields<'id' | 'kind' | 'state' | 'currency' | 'createdAt'> &
  Optional<
    | 'origin'
    | 'account'
    | 'amount'
    | 'paid'
    | 'denial'
    | 'provider'
    | 'providerId'
    | 'reference'
    | 'address'
    | 'mergedInto'
  >;

export type Review = Fields<'id' | 'reason' | 'detail' | 'status' | 'openedAt'> &
  Optional<'account' | 'currency' | 'holdId' | 'deliveryId' | 'resolvedAt' | 'resolvedBy'> & {
    canPost: boolean;
    canRetry: boolean;
    event: { kind: string; intent?: string } | null;
  };

export type DeliverySummary = Fields<'id' | 'provider' | 'type' | 'verdict' | 'receivedAt'> &
  Optional<'answer'>;

export type Delivery = DeliverySummary &
  Optional<'originalId' | 'body'> & {
    pending: boolean;
    event: { account?: string } | null;
    copies: DeliverySummary[];
    entries: Entry[];
    reviews: Review[];
  };

export type Message = Fields<'id' | 'sink' | 'state' | 'createdAt'> &
  Optional<'account' | 'holdId' | 'lastError'> & {
    attempts: number;
    payload: { type?: string; decision?: { approved: boolean } };
  };

export type Call = Fields<'id' | 'at' | 'token' | 'method' | 'path'> &
  Optional<'reason'> & { status: number; request: unknown; response: unknown };

export type Refusal = Fields<'provider' | 'cause'> & {
  count: number;
  samples: Fields<'at' | 'from' | 'userAgent' | 'contentType'>[];
};

export interface Status {
  pauses: Fields<'name' | 'since' | 'reason'>[];
  openReviews: Record<string, number>;
  awaitingApproval: number;
  deadLetters: number;
  inbox: (Optional<'oldestPendingAt' | 'lastDeliveryAt'> & { pending: number; refusals: Refusal[] }) | null;
}

export interface Me {
  name: string;
  scopes: string[];
}
