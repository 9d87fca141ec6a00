#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { describeError, keepMemorySmall, SetupError } from '@holdfast/service';
import { Command } from 'commander';
import { Refused } from './api/client.ts';
import { EXIT } from './commands/options.ts';
import { addRepairCommands } from './commands/repair.ts';
import { addRunCommands } from './commands/run.ts';
import { addSimulateCommands } from './commands/simulate.ts';

keepMemorySmall();

const program = new Command('holdfast')
  .description("Turns a payment provider's webhooks into balances, exactly once.")
  .option('--json', 'print JSON, for scripts')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.badSetup));

addRunCommands(program, fileURLToPath(import.meta.url));
addRepairCommands(program);
addSimulateCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(describeError(error));
  process.exitCode =
    error instanceof SetupError ? EXIT.badSetup : error instanceof Refused ? EXIT.refused : EXIT.unreachable;
}
