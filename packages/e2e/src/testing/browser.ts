import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchBrowser() {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    ['chromium', 'google-chrome', 'chromium-browser'].map((name) => join(folder, name)),
  );
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error('No Chromium is on PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
