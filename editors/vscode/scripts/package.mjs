// Makes token-lsp.vsix: the bundled extension, and a wheel of the server from this checkout.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  bundle: true,
  minify: true,
  platform: 'node',
  external: ['vscode'],
});

const pipWheel = ['-m', 'pip', 'wheel', '--quiet', '--no-deps', '--wheel-dir', 'dist', '../..'];
const ways = [['uv', ['build', '--quiet', '--wheel', '--out-dir', 'dist', '../..']], ['python3', pipWheel], ['python', pipWheel]];
if (!ways.some(([program, args]) => spawnSync(program, args, { stdio: 'inherit' }).status === 0)) {
  console.error('The wheel could not be built. It needs uv, or Python 3.11 or later with pip.');
  process.exit(1);
}
await createVSIX({
  packagePath: 'token-lsp.vsix',
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
  rewriteRelativeLinks: false,
});
