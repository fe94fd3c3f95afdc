export const year = 1;
