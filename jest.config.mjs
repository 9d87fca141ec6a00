export default {
  roots: ['apps', 'packages'],
  testMatch: ['**/src/**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  // Tests carry no annotations, so types are only stripped here. `tsc` checks the source.
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  setupFilesAfterEnv: ['./scripts/seed-properties.mjs'],
  testTimeout: 120_000,
  maxWorkers: 2,
};
