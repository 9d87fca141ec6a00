// The parts of the API's replies that the commands show.

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

type Fields<Name extends string> = Record<Name, string>;
type Optional<Name extends string> = Record<Name, string | null>;

export type Balance = Fields<'account' | 'currency' | 'available' | 'held'>;
export type Entry = Fields<'id' | 'postedAt' | 'kind' | 'account' | 'currency' | 'amount' | 'debit'> &
  Optional<'reference' | 'reason'> & { balance: Balance };
export type Hold = Fields<'id' | 'kind' | 'state' | 'currency' | 'createdAt'> &
  Optional<'account' | 'amount' | 'providerId' | 'reference'>;
export type Review = Fields<'id' | 'openedAt' | 'reason' | 'detail' | 'status'> & Optional<'account'>;
export type DeadLetter = Fields<'id' | 'sink' | 'createdAt'> & Optional<'account' | 'lastError'>;
export type Delivery = Fields<'id' | 'receivedAt' | 'provider' | 'type' | 'verdict'> & Optional<'answer'>;
export type Token = Fields<'name' | 'createdAt'> & Optional<'revokedAt'> & { scopes: string[] };

export interface Status {
  pauses: Fields<'name' | 'since' | 'reason'>[];
  openReviews: Record<string, number>;
  awaitingApproval: number;
  deadLetters: number;
  inbox:
    | (Optional<'oldestPendingAt' | 'lastDeliveryAt'> & {
        pending: number;
        refusals: (Fields<'provider' | 'cause'> & {
          count: number;
          samples: Fields<'at' | 'from' | 'userAgent'>[];
        })[];
      })
    | null;
}
