using System;
using System.Collections.Generic;

namespace Lib.Parts
{
    public interface IStore<T>
    {
        int Count { get; }
        event Action Changed;
        void Put(T item);
    }

    public abstract class Shape : IDisposable
    {
        public int size;
        public abstract double Area();
        public virtual string Label => "shape";
        public string Describe(object value) => "object";
        public string Show(string text) => "string";
        public string Repeat(int times, int gap) => "twice";
        public void Dispose() { }
        public override string ToString() => Label;
    }

    public enum Mood { Calm, Angry }

    public class MarkAttribute(Type type) : Attribute
    {
        public Type Type => type;
        public Mood Mood { get; set; }
        public object Extra;
    }

    public class Outer<TKey>
    {
        public class Inner { public TKey Key; }
        public IEnumerable<TItem> Twice<TItem>(TItem item) { yield return item; yield return item; }
    }
}
