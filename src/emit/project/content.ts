// The files that an application was published with, as items that a build copies to the same places.

import type { Asset } from './assets.ts';
import { keptFileName, type PathClaims, safeFileName, withInertName } from './files.ts';
import { escapeValue, type Setting } from './msbuild.ts';

/** No namespace's folder can have this name. */
const SPARE_FOLDER = 'Content files';
const MAX_NAME_BYTES = 255;
/** The Web SDK copies these by itself. */
const WEB_CONTENT = /^wwwroot\/|\.(json|config)$/i;
/** A build does not look into these, or they are the project's own. */
const UNSEEN_FOLDER =
  /^(bin|obj|properties|content files|embedded resources|referenced assemblies)(\/|$)|(^|\/)(node_modules|bower_components|jspm_packages)\/|(^|\/)\.[^/]*\//i;

/** The SDK would look for the Razor files that go with these, which are now C#, or write them a second time. */
const RAZOR_FEATURES = [
  ['JSModulesEnabled', /\.((razor|cshtml|lib\.module)\.js|modules\.json)$/i],
  ['ScopedCssEnabled', /\.(razor|cshtml)\.css$/i],
] as const;

/** Whether it is safe on any system and changes nothing about the build, if it is written under the name that it has. */
function canKeepPath(path: string): boolean {
  const parts = path.split('/');
  const isPlain =
    parts.every((part) => keptFileName(part) === part && new TextEncoder().encode(part).length <= MAX_NAME_BYTES) &&
    withInertName(path) === path;
  return isPlain && !UNSEEN_FOLDER.test(path.replace(/^wwwroot\/\.well-known\//, 'wwwroot/'));
}

export function contentOf(
  files: readonly Asset[],
  claims: PathClaims,
  isWeb: boolean,
): { assets: Asset[]; items: string[]; settings: Setting[] } {
  const items: string[] = [];
  const assets = files.map(({ path: published, content }) => {
    const isInPlace = canKeepPath(published) && claims.take(published);
    const path = isInPlace ? published : claims.takeNear(`${SPARE_FOLDER}/${withInertName(safeFileName(published))}`);
    const target = isInPlace ? '' : ` TargetPath="${escapeValue(published.split('/').map(keptFileName).join('/'))}"`;
    const item = isWeb && WEB_CONTENT.test(path) ? 'Content' : 'None';
    if (item === 'None' || !isInPlace)
      items.push(`<${item} Update="${escapeValue(path)}"${target} CopyToOutputDirectory="PreserveNewest" />`);
    return { path, content };
  });
  const features = isWeb ? RAZOR_FEATURES.filter(([, files]) => assets.some(({ path }) => files.test(path))) : [];
  return { assets, items, settings: features.map(([name]) => [name, 'false']) };
}
