This is a template, and no C#.
