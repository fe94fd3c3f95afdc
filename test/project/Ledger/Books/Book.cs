namespace Books;

/// <summary>It names the resources.</summary>
public class Book;
