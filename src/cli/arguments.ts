import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { CONSTRUCTS, type Construct } from '../csharp/settings.ts';
import type { TypeKindName } from '../index.ts';
import { frameworkOption, jobsOption, notesOption, referencePathOption } from './options.ts';
import { SUBCOMMANDS } from './subcommands.ts';
import { stdout, tell } from './terminal.ts';

export interface DecompileOptions {
  readonly outputdir?: string;
  readonly project?: boolean;
  readonly nestedDirectories?: boolean;
  readonly regenerate?: boolean;
  readonly force?: boolean;
  readonly generatePdb?: boolean;
  readonly type?: string;
  readonly member?: string;
  readonly ilcode?: boolean;
  readonly list?: readonly TypeKindName[];
  readonly lowered?: boolean;
  readonly loweredOnly?: readonly string[];
  readonly simplify?: boolean;
  readonly languageversion?: string;
  readonly referencepath?: readonly string[];
  readonly jobs?: number;
  readonly framework?: string;
  readonly notes?: string;
  readonly pdbFile?: string;
  readonly dumpPackage?: boolean;
  readonly listResources?: boolean;
  readonly resource?: string;
  readonly dumpTable?: string;
  readonly dumpPdb?: boolean;
  readonly original?: boolean;
  readonly json?: boolean;
  readonly ilSequencePoints?: boolean;
  readonly bundleEntry?: string;
  readonly ignoreDecompilationErrors?: boolean;
  readonly decompilerSetting?: readonly string[];
  readonly ilspySettingsfile?: string;
  /** False after `--no-dead-code`. */
  readonly deadCode?: boolean;
  readonly deadStores?: boolean;
  /** What the settings switch off. */
  readonly avoided?: readonly Construct[];
}

const TYPE_KINDS: readonly TypeKindName[] = ['class', 'interface', 'struct', 'delegate', 'enum'];
/** ilspycmd has short options of several letters. */
const LONG_FORMS = new Map([
  ['-ds', '--decompiler-setting'],
  ['-genpdb', '--generate-pdb'],
  ['-il', '--ilcode'],
  ['-lv', '--languageversion'],
  ['-usepdb', '--use-varnames-from-pdb'],
]);
/** These take a value only after `=`, so that a file name may follow them. With one, each becomes a hidden option. */
const VALUED_FORMS = new Map([
  ['--lowered', '--lowered-only'],
  ['--use-varnames-from-pdb', '--pdb-file'],
]);
const CODE_OPTIONS = ['type', 'member', 'ilcode', 'project', 'list'];
/** These take data out of an input, and decompile nothing. */
export const DATA_OPTIONS = ['dumpPackage', 'listResources', 'resource', 'dumpTable', 'dumpPdb'] as const;

const EPILOGUE = `
Commands, each with its own --help (a file of such a name is ./NAME):
${SUBCOMMANDS.map(({ name, summary }) => `  ${name.padEnd(8)}${summary}`).join('\n')}

Examples:
  unlower App.dll                         the whole assembly, as one C# text
  unlower App.dll -t JsonReader           one type
  unlower App.dll -m JsonReader.Read -il  the IL of one method
  unlower App.dll -l ie                   its interfaces and enums
  unlower CsvHelper@33.1.0 -t CsvReader   from a package in the NuGet cache
  unlower App.dll -p -o src -r libs       a project, with references from libs
  unlower App.dll --lowered=async,trees   state machines and factory calls as they are

Constructs for --lowered:
  ${CONSTRUCTS.join(', ').replace(/(.{60,76}) /g, '$1\n  ')}

Exit status:
  0 fine, 64 misuse, 65 bad input or name not found,
  70 some member could not be decompiled, 73 the output could not be written`;

/** Takes letters (`cis`) and words (`class,enum`). */
function parseKinds(text: string, before: readonly TypeKindName[] = []): TypeKindName[] {
  const words = text.toLowerCase().split(/[\s,]+/);
  const kinds = words.flatMap((word) => (TYPE_KINDS.some((kind) => kind.startsWith(word) && word.length > 2) ? word[0] : [...word]));
  const found = kinds.flatMap((letter) => TYPE_KINDS.filter((kind) => kind[0] === letter));
  if (found.length === 0 || found.length < kinds.length)
    throw new InvalidArgumentError('Give letters from c(lass), i(nterface), s(truct), d(elegate), e(num).');
  return [...before, ...found];
}

/** ilspycmd also takes `-t:Name` and `-t=Name`. */
export function rewriteArguments(args: readonly string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const rewritten = args.slice(0, end).flatMap((arg) => {
    const [, flag = arg, value] = /^(-[otmlrj]|-ds|-lv|-usepdb|--[a-z-]+)[=:](.*)$/s.exec(arg) ?? [];
    const plain = LONG_FORMS.get(flag) ?? flag;
    const long = value === undefined ? plain : (VALUED_FORMS.get(plain) ?? plain);
    return value === undefined ? [long] : long.startsWith('--') ? [`${long}=${value}`] : [long, value];
  });
  return [...rewritten, ...args.slice(end)];
}

/** What all commands share. Parsing throws a `CommanderError` once it has printed the help, the version or what is wrong. */
export function baseCommand(name: string, description: string): Command {
  const shortForms: Readonly<Record<string, string>> = {
    '--decompiler-setting': '-ds, ',
    '--generate-pdb': '-genpdb, ',
    '--ilcode': '-il, ',
    '--languageversion': '-lv, ',
    '--use-varnames-from-pdb': '-usepdb, ',
  };
  return new Command(name)
    .description(description)
    .helpOption('-h, --help', 'print this help')
    .configureHelp({ optionTerm: ({ flags, long = '' }) => (long === '--lowered' ? `${flags}[=list]` : (shortForms[long] ?? '') + flags) })
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      outputError: (text) =>
        tell(
          text
            .replace(/^error: /, '')
            .trim()
            .replaceAll('\n', ' '),
        ),
    })
    .exitOverride();
}

export function decompileCommand(): Command {
  return baseCommand('unlower', 'Decompiles .NET assemblies to C#.')
    .argument('<assembly...>', 'assemblies, packages, projects, single-file applications or folders')
    .option('-t, --type <name>', 'one type; namespace, arity and letter case are optional')
    .option('-m, --member <id>', 'one member, by documentation id, hex token, Type.Name or stack frame')
    .option('--ilcode', 'IL in ILAsm syntax in place of C#')
    .addOption(new Option('--il-sequence-points', "-il, with each statement's place in the source, from the PDB").implies({ ilcode: true }))
    .addOption(
      new Option('--original', 'the sources that are embedded in the PDB, in place of ours').conflicts([
        'ilcode',
        'list',
        'generatePdb',
        ...DATA_OPTIONS,
      ]),
    )
    .addOption(
      new Option('-l, --list <cisde>', 'list classes, interfaces, structs, delegates or enums')
        .argParser(parseKinds)
        .conflicts(['type', 'member', 'ilcode', 'project']),
    )
    .option('-o, --outputdir <dir>', 'write files here in place of standard output')
    .addOption(new Option('-p, --project', 'an SDK-style project with a file for each type; needs -o').conflicts(['member', 'ilcode']))
    .option('--nested-directories', 'with -p, a folder for each part of a namespace')
    .option('--regenerate', "with -p, leave out what the SDK's source generators will write again")
    .addOption(
      new Option('--generate-pdb', 'write a PDB with the decompiled sources, beside the assembly or in -o').conflicts(CODE_OPTIONS),
    )
    .option('--force', 'overwrite files that differ; with -p, keep other sources out of the build')
    .addOption(referencePathOption())
    .option('--lowered', 'leave all constructs, or those listed, as the compiler lowered them')
    .addOption(new Option('--lowered-only <list>').argParser((list, before: string[] = []) => [...before, ...list.split(',')]).hideHelp())
    .option('--simplify', 'plainer code that behaves the same, for obfuscated input; the IL will differ')
    .option('--languageversion <version>', 'as in 7.3 or latest (default: that of the input)')
    .addOption(notesOption().conflicts(['dumpPackage', 'listResources', 'resource', 'dumpTable']))
    .addOption(frameworkOption())
    .option('--bundle-entry <name>', 'which assembly to take from a single-file application or package')
    .option('--decompiler-setting <Name=value>', "one of ILSpy's settings; repeatable", (setting, before: string[] = []) => [
      ...before,
      setting,
    ])
    .option('--ilspy-settingsfile <file>', 'the same, from a file that ILSpy saved')
    .option('--ignore-decompilation-errors', 'exit with 0 where the status would be 70')
    .option('--use-varnames-from-pdb', 'the default; =FILE names a PDB that is not beside the input')
    .addOption(new Option('--pdb-file <file>').hideHelp())
    .addOption(new Option('-d, --dump-package', 'unpack a package or single-file application; needs -o').conflicts(CODE_OPTIONS))
    .addOption(new Option('--list-resources', 'list the embedded resources').conflicts([...CODE_OPTIONS, 'dumpPackage']))
    .addOption(
      new Option('--resource <name>', 'write a resource, or with -o all that fit *.EXT; BAML as XAML').conflicts([
        ...CODE_OPTIONS,
        'dumpPackage',
        'listResources',
      ]),
    )
    .addOption(
      new Option('--dump-table <name>', 'print a metadata table, as in TypeRef or 0x01').conflicts([
        ...CODE_OPTIONS,
        'dumpPackage',
        'listResources',
        'resource',
      ]),
    )
    .addOption(
      new Option('--dump-pdb', "print the PDB's documents, sequence points and scopes").conflicts([
        ...CODE_OPTIONS,
        'dumpPackage',
        'listResources',
        'resource',
        'dumpTable',
      ]),
    )
    .addOption(new Option('--json', 'with the four options above, print JSON').conflicts([...CODE_OPTIONS, 'dumpPackage']))
    .addOption(jobsOption())
    .addOption(new Option('--decompile-baml').hideHelp())
    .addOption(new Option('--no-dead-code').hideHelp())
    .addOption(new Option('--no-dead-stores').hideHelp())
    .addOption(new Option('--disable-updatecheck').hideHelp())
    .version(manifest.version, '-v, --version', 'print the version')
    .addHelpText('after', EPILOGUE);
}
