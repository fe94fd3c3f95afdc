// The names that a variable might have. Each hint gives a name some weight, and the weights of one name add up.

export interface Hint {
  readonly weight: number;
}

/**
 * How far each kind of hint is trusted. They were fitted to the names in the PDBs of published packages, and then
 * raised where a true name would have lost to one such as `num`.
 */
export const Hint = {
  /** No other hint should outweigh it. */
  Certain: { weight: 100 },

  // Where the value comes from.
  Field: { weight: 25 },
  Property: { weight: 20 },
  /** The same for a value whose type says nothing. */
  PlainMember: { weight: 17 },
  /** A static member of its own type, as in `TimeSpan.Zero`. */
  Preset: { weight: 2 },
  /** The noun in a method's name, as in `GetHeader`. */
  Noun: { weight: 17 },
  /** The same where the method reads or converts, and so its noun may be only a format. */
  ReadNoun: { weight: 5 },
  /** The last word of a member's name, where the type ends in it too. */
  SharedWord: { weight: 3 },
  /** What a verb yields, such as `parts` from `Split`. */
  Outcome: { weight: 16 },
  /** What was done to it, such as `escaped`. */
  Participle: { weight: 10 },
  /** The string that it is looked up by. */
  Key: { weight: 50 },
  /** One of a collection, by the collection's name. */
  Element: { weight: 22 },
  ElementWord: { weight: 21 },
  PlainElement: { weight: 19 },
  LoopItem: { weight: 12 },
  /** The name of what it is a copy, a cast or a part of. */
  Original: { weight: 11 },
  /** What a condition tests. */
  Test: { weight: 10 },
  /** The operator that computes it. */
  Operator: { weight: 1 },
  /** What arithmetic on lengths and positions gives, such as `remaining`. */
  Measure: { weight: 8 },
  Caught: { weight: 60 },
  TuplePart: { weight: 50 },
  OutParameter: { weight: 50 },
  /** An `out` parameter that is called `value` or `result`. */
  VagueOutParameter: { weight: 8 },
  /** A type without the words that it shares with the type that it was cast from. */
  Narrowed: { weight: 12 },

  // Where the value goes.
  /** A parameter of a method outside the framework. */
  Parameter: { weight: 32 },
  FrameworkParameter: { weight: 14 },
  /** A parameter such as `item` or `value`. */
  VagueParameter: { weight: 4 },
  /** The field, property or variable that it is stored in. */
  Store: { weight: 23 },
  /** Another variable that it is copied to. */
  Copy: { weight: 12 },
  /** One of the collection that it is added to. */
  Added: { weight: 14 },
  /** Several of what is added to it or taken from it. */
  Contents: { weight: 7 },
  /** The member that it is compared with. */
  Compared: { weight: 6 },
  Returned: { weight: 3 },
  /** It is returned, and its type says nothing. */
  PlainResult: { weight: 7 },
  /** It is returned after it has been changed or filled in. */
  BuiltResult: { weight: 4 },
  /** The noun of the method that returns it. */
  ReturnedNoun: { weight: 20 },

  // What is done with it.
  Index: { weight: 12 },
  /** It is an index, and is stepped. */
  SteppedIndex: { weight: 13 },
  /** A loop tests it and steps it. */
  Counter: { weight: 14 },
  LookupKey: { weight: 12 },
  Count: { weight: 12 },
  Total: { weight: 9 },
  Bound: { weight: 10 },
  Size: { weight: 12 },
  /** Bytes or characters that are yet to be filled in. */
  Buffer: { weight: 9 },
  Role: { weight: 24 },
  Flag: { weight: 10 },

  // Its type.
  Type: { weight: 14 },
  /** The whole of a type's name, where that has three words or more. */
  LongType: { weight: 10 },
  TypeWord: { weight: 11 },
  /** The same where the word says what the thing is, as `Reader` does. */
  TellingTypeWord: { weight: 16 },
  /** What a type's name adds to that of its base. */
  Kind: { weight: 8 },
  /** A noun with what it is of, as in `passwordBytes`. */
  Possessed: { weight: 10 },
  /** Several of what a `Select` picks. */
  Projected: { weight: 15 },
  /** Several of a dictionary's values. */
  Map: { weight: 8 },
  TypeWords: { weight: 10 },
  /** A short form that most people use, such as `sb`. */
  ShortForm: { weight: 32 },
  /** One that is a word of the type's name, such as `args`. */
  ShortWord: { weight: 13 },
  Elements: { weight: 10 },
  ElementsWord: { weight: 12 },
  /** A kind of container, such as `list`. */
  Container: { weight: 10 },
  /** A word such as `num`, which only repeats the type. */
  Vague: { weight: 5 },
};

export class Candidates {
  readonly names: string[] = [];
  private readonly weights: number[] = [];
  /** The hint that last spoke for each name. */
  private readonly latest: Hint[] = [];

  /** An empty name is no hint. */
  add(name: string, hint: Hint): void {
    if (name === '') return;
    const { names, weights, latest } = this;
    let at = names.indexOf(name);
    if (at < 0) at = names.length;
    // The same hint again tells nothing new.
    else if (latest[at] === hint) return;
    const total = at < names.length ? weights[at] + hint.weight : hint.weight;
    for (; at > 0 && weights[at - 1] < total; at--) {
      names[at] = names[at - 1];
      weights[at] = weights[at - 1];
      latest[at] = latest[at - 1];
    }
    names[at] = name;
    weights[at] = total;
    latest[at] = hint;
  }

  /** The names are kept with the heaviest first. */
  weightAt(index: number): number {
    return this.weights[index];
  }
}
