// Some libraries fill tables as they load, which a run that does not use them should not pay for.

/** The functions and classes that are imported from each. */
const LIBRARIES = {
  'fflate/browser': ['unzipSync', 'inflateSync', 'Gunzip', 'Inflate', 'Unzlib'],
  fzstd: ['decompress'],
  '@rgrove/parse-xml': ['parseXml'],
  picomatch: ['default'],
};

function wrapper(library, name) {
  const load = `require('${library}')`;
  if (name === 'default') return `export default (...args) => ${load}(...args);`;
  return `export function ${name}(...args) { return ${/^[A-Z]/.test(name) ? 'new ' : ''}(${load}.${name})(...args); }`;
}

/** An esbuild plugin that loads each of them at its first call. */
export const lazyLibraries = {
  name: 'lazy-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(LIBRARIES).join('|')})$`) }, ({ namespace, path }) =>
      namespace === 'lazy' ? undefined : { path, namespace: 'lazy' },
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: LIBRARIES[path].map((name) => wrapper(path, name)).join(''),
      resolveDir: process.cwd(),
    }));
  },
};
