import { Op } from '../../../ir/node.ts';
import type { Emitters } from '../expr.ts';
import { arrayLiteral } from './arrays.ts';
import { initializer, objectCreation } from './objects.ts';
import { concatenation, interpolated } from './strings.ts';

export const creationEmitters: Emitters = {
  expressions: {
    [Op.ArrayLiteral]: arrayLiteral,
    [Op.New]: objectCreation,
    [Op.Initializer]: initializer,
    [Op.Concat]: concatenation,
    [Op.Interpolated]: interpolated,
  },
};
