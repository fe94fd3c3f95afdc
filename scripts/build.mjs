// Bundles the command, its worker, the library and the page into dist/.

import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPage } from './build-page.mjs';
import { lazyLibraries } from './lazy-libraries.mjs';

process.chdir(`${import.meta.dirname}/..`);

const shared = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning', legalComments: 'none' };
// write-file-atomic mixes `__filename`, which the program does not have, into the name of a temporary file.
const script = { ...shared, format: 'cjs', define: { 'import.meta.dirname': '__dirname', __filename: '__dirname' } };

/** Commander loads child_process, and with it the network stack, for a kind of subcommand that we do not have. */
const withoutChildProcess = {
  name: 'without-child-process',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      /[\\/]commander[\\/]/.test(importer) ? { path: 'child_process', namespace: 'empty' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

/** The licences of the packages whose code is in the bundle. */
function writeNotices(inputs, path = 'dist/THIRD-PARTY-NOTICES') {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${licence}`, 'utf8').trim()}\n`;
  });
  // The SDK's own bundle holds these packages, but not their licences.
  if (inputs.some((input) => input.includes('@modelcontextprotocol'))) notices.push(readFileSync('scripts/mcp-sdk-notices.txt', 'utf8'));
  notices.push(`The description of .NET's API\n\n${readFileSync('data/LICENSE', 'utf8')}`);
  writeFileSync(path, notices.join('\n----\n\n'));
}

/** The form that src/node/code-cache.ts loads. */
async function buildProgram() {
  const options = {
    ...script,
    entryPoints: ['src/cli/program.ts'],
    plugins: [withoutChildProcess, lazyLibraries],
    // Half the text to read at each start. Set UNLOWER_READABLE to profile it.
    minify: !process.env.UNLOWER_READABLE,
    write: false,
    metafile: true,
  };
  const { outputFiles, metafile } = await build(options);
  // esbuild escapes all but regular expressions.
  const text = outputFiles[0].text.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const hash = createHash('sha256').update(text).digest('hex');
  writeFileSync('dist/program.js', `(function (module, require, __dirname) {${text}})\n// ${hash}`);
  return Object.keys(metafile.inputs);
}

/** The MCP SDK is large, so it is kept out of the program. */
async function buildMcpServer() {
  const { metafile } = await build({
    ...script,
    entryPoints: ['src/mcp/server.ts'],
    outfile: 'dist/mcp.cjs',
    minify: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

try {
  await build({
    ...script,
    entryPoints: { unlower: 'src/cli/launcher.ts', worker: 'src/node/worker-entry.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
  });
  for (const name of readdirSync('dist')) if (name.startsWith('chunk-')) rmSync(`dist/${name}`);
  await Promise.all([
    Promise.all([buildProgram(), buildMcpServer()]).then((inputs) => writeNotices(inputs.flat())),
    buildPage().then((inputs) => writeNotices(inputs, 'dist/page/THIRD-PARTY-NOTICES')),
    build({
      ...shared,
      format: 'esm',
      splitting: true,
      chunkNames: 'chunk-[hash]',
      entryPoints: { index: 'src/index.ts', node: 'src/node/index.ts', lambda: 'src/lambda/index.ts', 'lambda-node': 'src/node/lambda.ts' },
      outdir: 'dist',
    }),
  ]);
  chmodSync('dist/unlower.cjs', 0o755);
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) throw error;
  process.exitCode = 1;
}
