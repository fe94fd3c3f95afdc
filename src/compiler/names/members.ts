// The names that compilers give to generated types and members, apart from those of closures and state machines.

export const TOP_LEVEL_MAIN = '<Main>$';
