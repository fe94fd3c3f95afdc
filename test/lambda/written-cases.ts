import { readFileSync } from 'node:fs';
import { compile } from '../support/compiler.ts';
import type { Case } from './compare.ts';

export function writtenCases(): Case[] {
  let head: string[] = [];
  return readFileSync('test/lambda/cases.txt', 'utf8')
    .split(/\r?\n/)
    .flatMap((text) => {
      if (text.startsWith(':')) head = text.slice(2).split(' <- ');
      return /^(#|:|$)/.test(text) ? [] : { text, type: head[0], call: head[1] };
    });
}

export function shopLibrary(): Promise<string> {
  return compile(readFileSync('test/lambda/Shop.cs', 'utf8'), { name: 'Shop' });
}
