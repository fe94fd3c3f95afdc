// The files that an application was published with, as items that a build copies to the same places.

import type { Asset } from './assets.ts';
import { keptFileName, type PathClaims, safeFileName, withInertName } from './files.ts';
import { escapeValue } from './msbuild.ts';

/** No namespace's folder can have this name. */
const SPARE_FOLDER = 'Content files';
/** The Web SDK copies these by itself. */
const WEB_CONTENT = /^wwwroot\/|\.(json|config)$/i;
/** A build does not look into these, or they are the project's own. */
const UNSEEN_FOLDER =
  /^(bin|obj|properties|content files|embedded resources|referenced assemblies)(\/|$)|(^|\/)(node_modules|bower_components|jspm_packages)\/|(^|\/)\.[^/]*\//i;

/** Whether it is safe on any system and changes nothing about the build, if it is written under the name that it has. */
function canKeepPath(path: string): boolean {
  const parts = path.split('/');
  const isPlain = parts.every((part) => keptFileName(part) === part) && withInertName(path) === path;
  return isPlain && !UNSEEN_FOLDER.test(path.replace(/^wwwroot\/\.well-known\//, 'wwwroot/'));
}

export function contentOf(files: readonly Asset[], claims: PathClaims, isWeb: boolean): { assets: Asset[]; items: string[] } {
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
  return { assets, items };
}
