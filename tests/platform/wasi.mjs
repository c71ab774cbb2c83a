// Runs a WASI program, which may read the current folder: node wasi.mjs PROGRAM.wasm ARGUMENTS...
import { readFileSync } from 'node:fs';
import { argv, exit } from 'node:process';
import { WASI } from 'node:wasi';

const system = new WASI({ version: 'preview1', args: argv.slice(2), preopens: { '.': '.' }, returnOnExit: true });
const program = new WebAssembly.Module(readFileSync(argv[2]));
exit(system.start(new WebAssembly.Instance(program, { wasi_snapshot_preview1: system.wasiImport })));
