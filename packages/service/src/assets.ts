import { fileURLToPath } from 'node:url';

/** A file that ships beside the code. The package keeps the checkout's layout, with its code three folders down. */
export const assetPath = (path: string): string =>
  fileURLToPath(new URL(`../../../${path}`, import.meta.url));
