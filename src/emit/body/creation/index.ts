import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { arrayLiteral } from './arrays.ts';
import { collectionExpression, utf8Literal } from './collections.ts';
import { initializer, objectCreation } from './objects.ts';
import { fromEnd, implicitIndex, range } from './ranges.ts';
import { concatenation, interpolated } from './strings.ts';

export const creationEmitters: Emitters = {
  expressions: {
    [Op.ArrayLiteral]: arrayLiteral,
    [Op.New]: objectCreation,
    [Op.Initializer]: initializer,
    [Op.Collection]: collectionExpression,
    [Op.Utf8]: utf8Literal,
    [Op.FromEnd]: fromEnd,
    [Op.Range]: range,
    [Op.ImplicitIndex]: implicitIndex,
    [Op.Concat]: concatenation,
    [Op.Interpolated]: interpolated,
  },
};
