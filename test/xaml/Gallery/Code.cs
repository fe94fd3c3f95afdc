using System;
using System.Windows;
using System.Windows.Controls;
using System.Windows.Markup;

[assembly: XmlnsDefinition("http://schemas.microsoft.com/winfx/2006/xaml/presentation", "Gallery")]

namespace Gallery
{
    public partial class App
    {
        void OnStart(object sender, StartupEventArgs e) { }
    }

    public partial class Card
    {
        public Card() => InitializeComponent();
    }

    public class Dial : ContentControl
    {
        public static readonly DependencyProperty AngleProperty = DependencyProperty.Register("Angle", typeof(double), typeof(Dial));
        public static readonly RoutedEvent TurnedEvent =
            EventManager.RegisterRoutedEvent("Turned", RoutingStrategy.Bubble, typeof(RoutedEventHandler), typeof(Dial));

        public double Angle { get => (double)GetValue(AngleProperty); set => SetValue(AngleProperty, value); }
        public new int Tag { get; set; }
        public event RoutedEventHandler Turned { add => AddHandler(TurnedEvent, value); remove => RemoveHandler(TurnedEvent, value); }
        public static int GetStep(DependencyObject target) => 0;
        public static void SetStep(DependencyObject target, int step) { }
    }

    public enum Mood { Calm, Cross }

    internal class Hidden
    {
        public Mood Mood { get; set; }
        public Type Kind { get; set; }
        public string[] Names { get; set; }
    }

    public static class Keys
    {
        public static readonly string Size = "Size";

        public class Nested { }
    }

    public class Note
    {
        public string Title { get; set; }
    }

    public class RowTemplate : DataTemplate { }

    public class UpperExtension(string text) : MarkupExtension
    {
        public override object ProvideValue(IServiceProvider services) => text.ToUpperInvariant();
    }
}

namespace System.Windows.Controls
{
    public class Guest : Control { }
}

namespace Gallery.Views
{
    internal partial class MainWindow
    {
        public MainWindow() => InitializeComponent();

        void OnEvent(object sender, RoutedEventArgs e) => Input.Focus();

        protected virtual void OnVirtual(object sender, TextChangedEventArgs e) { }
    }
}
