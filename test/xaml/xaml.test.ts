import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { isResourceName, WpfPaths } from '../../src/emit/project/wpf-paths.ts';
import { diff, open, search, usages } from '../../src/index.ts';
import { BlobReader } from '../../src/metadata/blob.ts';
import { readBaml } from '../../src/xaml/baml-reader.ts';
import { BamlRecord } from '../../src/xaml/baml-records.ts';
import { binaryValue } from '../../src/xaml/binary-values.ts';
import { damagedXaml, judge } from '../fuzz/fuzzer.ts';
import { Specimen } from '../fuzz/specimen.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { describeWithSdk } from '../support/needs.ts';
import { buildGallery, builtGallery } from './gallery.ts';

const WINDOW = 'Gallery.g.resources/views/mainwindow.baml';
/** The compiler writes the first two only for debugging, and no longer writes the third. */
const NOT_IN_GALLERY = [BamlRecord.LineNumberAndPosition, BamlRecord.LinePosition, BamlRecord.PropertyStringReference];

const HEADER = [12, 0, 0, 0, ...Buffer.from('MSBAML', 'utf16le'), ...Buffer.alloc(12), BamlRecord.DocumentStart, 0, 0, 0, 0, 0, 0];
const BUTTON = [BamlRecord.ElementStart, 0xc9, 0xff, 0];
const baml = (...records) => Uint8Array.from([...HEADER, ...records, BamlRecord.DocumentEnd]);

test('line numbers are passed over, and a string may stand in a table', () => {
  const lines = [BamlRecord.LineNumberAndPosition, ...Buffer.alloc(8), BamlRecord.LinePosition, ...Buffer.alloc(4)];
  const content = [BamlRecord.StringInfo, 6, 0, 0, 2, ...Buffer.from('OK'), BamlRecord.PropertyStringReference, 0xf2, 0xff, 0, 0];
  expect(readBaml(baml(...BUTTON, ...lines, ...content, BamlRecord.ElementEnd)).root).toMatchObject({
    type: { fullName: 'System.Windows.Controls.Button' },
    items: [{ member: { name: 'Content' }, value: 'OK' }],
  });
});

test('BAML that is nested without end is refused', () => {
  expect(() => readBaml(baml(...Array(5000).fill(BUTTON).flat()))).toThrow('nested more than');
});

test('BAML whose indentation would dwarf it is refused', () => {
  const leaves = Array(20_000).fill([...BUTTON, BamlRecord.ElementEnd]);
  const bytes = Uint8Array.from([...HEADER, ...Array(590).fill(BUTTON).flat(), ...leaves.flat()]);
  expect(() => readBaml(bytes)).toThrow('times its size');
});

test('a number in millionths is written so that the compiler stores it so again', () => {
  const sum = fc.tuple(fc.integer({ min: -1e6, max: 1e6 }), fc.integer({ min: -1e6, max: 1e6 })).map(([a, b]) => a / 1000 + b / 1000);
  const stored = sum.map((value) => value * 1e6).filter((millionths) => Number.isInteger(millionths));
  const isKept = (millionths: number) => {
    const point = Buffer.from([1, 0, 0, 0, 4, 0, 0, 0, 0, 1]);
    point.writeInt32LE(millionths, 5);
    return Number.parseFloat(binaryValue(new BlobReader(point), 'XamlPointCollectionSerializer')) * 1e6 === millionths;
  };
  fc.assert(fc.property(stored, isKept), { seed: 1, numRuns: 2000 });
});

test.each([
  ['views/a%20b.xaml', 'Views/a b.xaml'],
  ['%c3%9cber.png', 'Über.png'],
  ['global.json', 'Embedded resources/WPF/global.json.bin'],
  ['obj/a.png', 'Embedded resources/WPF/obj.a.png'],
  ['app.ico', 'Embedded resources/WPF/app.ico'],
  ['a%2f..%2f..%2fb.png', 'Embedded resources/WPF/a.------b.png'],
  ['con.png', 'Embedded resources/WPF/con_.png'],
])('the entry %s goes to %s', (name, path) => {
  const logicalName = path.startsWith('Embedded') ? name : undefined;
  expect(new WpfPaths(['Views/Card.cs', 'app.ico']).place(name)).toEqual({ path, logicalName });
});

test.each(['../a.png', '/a.png', 'a/%2e%2e/b.png', 'Logo.png', 'c:/a.png', 'a b.png'])('no build names an entry %s', (name) => {
  expect(isResourceName(name)).toBe(false);
});

describeWithSdk('a WPF application', () => {
  let path = '';
  let bytes = Buffer.of();
  beforeAll(() => {
    path = builtGallery();
    bytes = readFileSync(path);
  });

  /** A copy in which the first `from` that follows `after` is `to`, which is as long. */
  function patched(from: string, to: string, encoding: BufferEncoding = 'latin1', after = '') {
    const copy = Buffer.from(bytes);
    const at = copy.indexOf(from, copy.indexOf(after), encoding);
    expect(at).toBeGreaterThan(0);
    copy.write(to, at, encoding);
    return copy;
  }

  const filesOf = (project) => Object.fromEntries(project.files.map((file) => [file.path, file.content]));

  test('has every kind of record', () => {
    const seen = new Set(NOT_IN_GALLERY);
    for (const resource of open(bytes).resources()) if (resource.name.endsWith('.baml') && resource.bytes) readBaml(resource.bytes, seen);
    expect(Object.values(BamlRecord).filter((record) => typeof record === 'number' && !seen.has(record))).toEqual([]);
  });

  test('is exported as XAML that builds to the same resources and the same code', () => {
    const folder = scratchFolder();
    expect(unlower([path, '-p', '-o', folder])).toMatchObject({ status: 0, stderr: '' });
    const files = filesUnder(folder);
    for (const item of [
      'ApplicationDefinition Include="App.xaml"',
      'Page Include="Themes/Values.xaml"',
      'Resource Include="Images/Big logo.png"',
      'SplashScreen ',
    ])
      expect(files['Gallery.csproj']).toContain(`<${item}`);
    expect(Object.keys(files).filter((name) => /\.(baml|resources|props)$|TypeHelper/i.test(name))).toEqual([]);
    expect(files['Views/MainWindow.xaml.cs']).toContain('internal partial class MainWindow : Window\n');
    expect(files['Views/MainWindow.xaml.cs']).not.toMatch(/Connect|_contentLoaded|_CreateDelegate|TextBox Input/);

    const [before, after] = [bytes, readFileSync(buildGallery(folder))].map((built) => open(built));
    expect(after.resources()).toEqual(before.resources());
    expect(diff([before], [after]).changes.filter(({ kind }) => kind !== 'assembly')).toEqual([]);
  });

  test.each([
    ['views/mainwindow', '<Window x:Class="Gallery.Views.MainWindow"'],
    ['views/mainwindow', '<EventSetter Event="Mouse.MouseDown" Handler="OnEvent" />'],
    ['views/mainwindow', '<Grid x:Uid="Layout" Grid.Row="1" ButtonBase.Click="OnEvent">'],
    ['views/mainwindow', '<TextBox Name="Input" x:FieldModifier="public" TextChanged="OnVirtual" Text="{Binding Title, Mode=TwoWay}" />'],
    ['themes/templates', '<Setter TargetName="Frame" Property="CornerRadius" Value="2" />'],
    ['themes/templates', '<Setter Property="FrameworkElement.Tag" Value="shadowed" />'],
    ['themes/templates', '<DataTemplate DataType="{x:Type local:Note}">'],
    ['themes/templates', '{Binding Title, StringFormat={}{0:N2} left}'],
    ['themes/values', 'Points="0,0 1,-1 0.57,12345.678"'],
  ])('%s has %s', (name, text) => {
    expect(open(bytes).xaml(`Gallery.g.resources/${name}.baml`)?.text).toContain(text);
  });

  test('--resource gives XAML, and takes a name without its table', () => {
    const { status, stdout } = unlower([path, '--decompile-baml', '--resource', 'views/card.baml']);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^<UserControl x:Class="Gallery.Card"/)]);
    expect(unlower([path, '--resource', 'Views/Card.xaml']).stdout).toBe(stdout);
    const folder = scratchFolder();
    expect(unlower([path, '--resource', '*.xaml', '-o', folder]).status).toBe(0);
    expect(filesUnder(folder)).toMatchObject({
      'Gallery/Gallery.g.resources/views/card.xaml': stdout,
      'Gallery/Gallery.g.resources/views/mainwindow.xaml': open(bytes).xaml(WINDOW)?.text,
    });
  });

  test('BAML that cannot be read stays binary, with status 70', () => {
    const folder = scratchFolder();
    const input = join(folder, 'Gallery.dll');
    writeFileSync(input, patched('Plain text\x04', 'Plain text\x63'));
    const failure = { status: 70, stderr: expect.stringContaining('views/mainwindow.baml: record 99 is not expected') };
    expect(unlower([input, '--resource', WINDOW])).toMatchObject({ ...failure, stdout: expect.stringContaining('Plain text') });
    expect(unlower([input, '-p', '-o', join(folder, 'src')])).toMatchObject(failure);
    const files = filesUnder(join(folder, 'src'));
    expect(files['Gallery.csproj']).toMatch(/<Resource Include="Views\/MainWindow.baml" \/>.*RemoveGeneratedTypeHelper/s);
    expect(files['Gallery.Views/MainWindow.cs']).toContain('IComponentConnector.Connect(');
    expect(Object.keys(files)).toContain('XamlGeneratedNamespace/GeneratedInternalTypeHelper.cs');
  });

  test.each([
    ['loads another resource', ['views/mainwindow.xaml', 'views/mainwindox.xaml', 'utf16le']],
    ['is not named as its element', ['\x05Input', '\x05Inpuz']],
    ['a case that the BAML does not use', ['\x2d\x01\0\0\0', '\x36\0\0\0\0', 'latin1', 'Gallery.Views.MainWindow']],
    ['InitializeComponent has other code', ['LoadComponent\0', 'LoadComponenz\0']],
    ['is not declared as the XAML compiler declares it', ['PresentationBuildTasks', 'PresentationBuildTaskz']],
  ] as const)('code that the XAML would not give again is kept: %s', (reason, [from, to, encoding, after]) => {
    const project = open(patched(from, to, encoding, after)).project();
    expect(project.notes.filter((note) => note.startsWith('views/mainwindow.baml stays binary'))).toEqual([
      expect.stringContaining(reason),
    ]);
    expect(filesOf(project)['Gallery.Views/MainWindow.cs']).toContain('void InitializeComponent()');
    expect(Object.keys(filesOf(project))).not.toContain('Views/MainWindow.xaml');
  });

  test('search finds its text and its lines', () => {
    expect(search([open(bytes)], 'a < b &').matches).toMatchObject([
      { match: 'string', resource: 'Gallery.g.resources/themes/values.baml' },
    ]);
    expect(search([open(bytes)], '<RowDefinition', { code: true }).matches).toMatchObject([
      { name: 'Gallery.Views.MainWindow', text: '<RowDefinition Height="Auto" />', resource: WINDOW },
    ]);
  });

  test.each([
    ['Gallery.Dial', ['xaml templates', 'xaml values', 'xaml mainwindow']],
    ['Dial.Angle', ['xaml templates', 'xaml mainwindow']],
    ['Dial.SetStep', ['xaml mainwindow']],
    ['Keys.Size', ['xaml values']],
    ['Mood.Calm', ['xaml values']],
    ['Mood.Cross', []],
    ['MainWindow.OnVirtual', ['xaml mainwindow']],
    ['MainWindow.Input', ['xaml mainwindow']],
    ['App.OnStart', ['xaml app']],
    ['Note.Title', ['binding templates', 'binding mainwindow']],
    ['Dial.Tag', ['binding templates']],
  ])('usages of %s', (name, expected) => {
    const found = usages([open(bytes)], name).usages.flatMap(({ usage, resource }) =>
      resource ? `${usage} ${/(\w+)\.baml/.exec(resource)?.[1]}` : [],
    );
    expect(found).toEqual(expected);
  });

  test('diff shows a change as lines of XAML', () => {
    const { changes } = diff([open(bytes)], [open(patched('Plain text', 'Plain talk'))]);
    expect(changes.map((change) => [change.name, change.diff.filter((line) => line[0] === '+').join()])).toEqual([
      [WINDOW, expect.stringContaining('">Plain talk</Button>')],
    ]);
  });

  test('the fuzzer finds no crash, hang, escape or ill-formed XAML in 150 inputs', () => {
    const specimen = new Specimen('Gallery', bytes, null);
    const verdicts = Array.from({ length: 150 }, (_, seed) => judge(damagedXaml(seed, specimen)));
    expect(verdicts).toContain('marked');
    expect(verdicts).toContain('read');
  });
});
