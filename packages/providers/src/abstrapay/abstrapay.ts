import { readSettings } from '@holdfast/service';
import type { Provider, Webhooks } from '../provider.ts';
import { abstrapayApi } from './api.ts';
import { BAD_SIGNATURE } from './assumptions.ts';
import { DENIALS } from './denials.ts';
import { isSignedWith, maskSignature, parseForm } from './form.ts';
import { formReader } from './read-form.ts';
import { abstrapaySettings, type Settings } from './settings.ts';

const OK = { error: 0, description: 'ok' };

function abstrapayWebhooks(settings: Settings): Webhooks {
  const secrets = [settings.ABSTRAPAY_SECRET, settings.ABSTRAPAY_PREVIOUS_SECRET].filter(
    (set) => set !== undefined,
  );
  const readForm = formReader(settings.ABSTRAPAY_AMOUNT_FIELD);

  return {
    isOn: settings.ABSTRAPAY_SECRET !== undefined,
    authenticate(body) {
      const form = parseForm(body);
      if (form.signature === '') return { refusal: 'no_signature' };
      const isAuthentic = secrets.some((secret) => isSignedWith(form, secret));
      return isAuthentic ? readForm(form, settings.ABSTRAPAY_APPROVAL) : { refusal: 'bad_signature' };
    },
    read: (body, approval) => readForm(parseForm(body), approval),
    mask: maskSignature,
    acknowledged: { status: 200, json: JSON.stringify(OK) },
    unauthentic: BAD_SIGNATURE,
    answer: (decision) => ({
      status: 200,
      json: JSON.stringify(
        decision.approved ? { ...OK, transactionId: decision.holdId } : DENIALS[decision.denial],
      ),
    }),
  };
}

export const abstrapay: Provider = {
  settings: abstrapaySettings,
  webhooks: (env) => abstrapayWebhooks(readSettings(abstrapaySettings, env)),
  api: (env) => abstrapayApi(readSettings(abstrapaySettings, env)),
};
