// The settings of a `runtimeconfig.json`, as what a project says to get them.

import { escapeValue, type Setting } from './msbuild.ts';

/** The SDK's property for each setting that has one. */
const PROPERTIES = new Map(
  Object.entries({
    CSWINRT_USE_WINDOWS_UI_XAML_PROJECTIONS: 'CsWinRTUseWindowsUIXamlProjections',
    'Microsoft.AspNetCore.Components.Endpoints.NavigationManager.DisableThrowNavigationException': 'BlazorDisableThrowNavigationException',
    'System.Diagnostics.Debugger.IsSupported': 'DebuggerSupport',
    'System.Diagnostics.Metrics.Meter.IsSupported': 'MetricsSupport',
    'System.Diagnostics.Tracing.EventSource.IsSupported': 'EventSourceSupport',
    'System.GC.Concurrent': 'ConcurrentGarbageCollection',
    'System.GC.DynamicAdaptationMode': 'GarbageCollectionAdaptationMode',
    'System.GC.RetainVM': 'RetainVMGarbageCollection',
    'System.GC.Server': 'ServerGarbageCollection',
    'System.Globalization.Invariant': 'InvariantGlobalization',
    'System.Globalization.PredefinedCulturesOnly': 'PredefinedCulturesOnly',
    'System.Reflection.Metadata.MetadataUpdater.IsSupported': 'MetadataUpdaterSupport',
    'System.Resources.UseSystemResourceKeys': 'UseSystemResourceKeys',
    'System.Runtime.Loader.UseRidGraph': 'UseRidGraph',
    'System.Runtime.Serialization.EnableUnsafeBinaryFormatterSerialization': 'EnableUnsafeBinaryFormatterSerialization',
    'System.Runtime.TieredCompilation': 'TieredCompilation',
    'System.Runtime.TieredCompilation.QuickJit': 'TieredCompilationQuickJit',
    'System.Runtime.TieredCompilation.QuickJitForLoops': 'TieredCompilationQuickJitForLoops',
    'System.Runtime.TieredPGO': 'TieredPGO',
    'System.Text.Encoding.EnableUnsafeUTF7Encoding': 'EnableUnsafeUTF7Encoding',
    'System.Text.Json.JsonSerializer.IsReflectionEnabledByDefault': 'JsonSerializerIsReflectionEnabledByDefault',
    'System.Threading.Thread.EnableAutoreleasePool': 'AutoreleasePoolSupport',
    'System.Threading.ThreadPool.MaxThreads': 'ThreadPoolMaxThreads',
    'System.Threading.ThreadPool.MinThreads': 'ThreadPoolMinThreads',
    'System.Threading.ThreadPool.UseWindowsThreadPool': 'UseWindowsThreadPool',
    'System.TimeZoneInfo.Invariant': 'InvariantTimezone',
  }),
);
/** The SDK turns these off by itself. */
const OFF_BY_DEFAULT = ['CsWinRTUseWindowsUIXamlProjections', 'MetadataUpdaterSupport', 'EnableUnsafeBinaryFormatterSerialization'];

export function runtimeSettings(values: ReadonlyMap<string, string>, isWeb: boolean): { settings: Setting[]; items: string[] } {
  const settings: Setting[] = [];
  const items: string[] = [];
  for (const [name, value] of values) {
    const property = PROPERTIES.get(name);
    if (property === undefined)
      items.push(`<RuntimeHostConfigurationOption Include="${escapeValue(name)}" Value="${escapeValue(value)}" />`);
    else if (value === 'false' ? !OFF_BY_DEFAULT.includes(property) : !(isWeb && property === 'ServerGarbageCollection'))
      settings.push([property, value]);
  }
  return { settings, items };
}
