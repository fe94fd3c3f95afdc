// `unlower/lambda` in Node, where the parser can read the description of .NET by itself.

import { type ParserOptions, LambdaParser as PortableParser } from '../lambda/index.ts';
import { readDotnetApi } from './files.ts';

export * from '../lambda/index.ts';

export class LambdaParser extends PortableParser {
  constructor(options: ParserOptions = {}) {
    super({ ...options, api: options.api ?? readDotnetApi });
  }
}
