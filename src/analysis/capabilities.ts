// What an assembly can do beyond its own objects, as its tables tell. Nothing is resolved and no body is read.
// What it does only through reflection or through another library is not seen.

import { InstructionReader } from '../metadata/method-body.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import type { Capability } from './answers.ts';
import { displayName } from './describe.ts';
import { forEachRow } from './scanning.ts';

type Kind = Capability['kind'];

/** A method through which an assembly has a capability. */
export interface Way {
  readonly kind: Kind;
  readonly name: string;
  readonly token: number;
}

/** Tried on `Namespace.Type.Member`, where a constructor that takes a path first is `new(string)` and any other is `new`. */
const APIS: Readonly<Record<Kind, readonly RegExp[]>> = {
  'P/Invoke': [/^System\.Runtime\.InteropServices\.(NativeLibrary\.|Marshal\.GetDelegateForFunctionPointer)/],
  processes: [
    /^System\.Diagnostics\.Process\.(Start|Run|Kill|GetProcess|CloseMainWindow)/,
    /^(Microsoft\.VisualBasic\.Interaction\.Shell|System\.Management\.(ManagementClass\.Invoke|Automation\.PowerShell\.))/,
  ],
  sockets: [
    /^System\.Net\.(Sockets\.(Socket|TcpClient|TcpListener|UdpClient)|WebSockets\.ClientWebSocket|Quic\.Quic(Connection|Listener))\./,
    /^System\.Net\.(Dns|WebClient|(Http|Ftp)?WebRequest|HttpListener|Mail\.SmtpClient|NetworkInformation\.Ping)\./,
    /^System\.(Net\.Http\.(HttpClient|HttpMessageInvoker|Json\.HttpClientJsonExtensions)|IO\.Pipes\.NamedPipe\w+Stream)\./,
  ],
  files: [
    /^System\.IO\.(File|Directory|FileInfo|DirectoryInfo|FileSystemInfo|FileSystemWatcher|DriveInfo|RandomAccess)\./,
    /^System\.IO\.(FileStream\.new|Stream(Reader|Writer)\.new\(string\)|Path\.GetTempFileName|Compression\.ZipFile(Extensions)?\.)/,
    /^(System\.IO\.(MemoryMappedFiles\.MemoryMappedFile|IsolatedStorage\.\w+)|Microsoft\.VisualBasic\.(FileIO\.)?FileSystem)\./,
  ],
  'loading of code': [
    /^System\.Reflection\.Assembly\.(Load|UnsafeLoadFrom)/,
    /^System\.(Runtime\.Loader\.AssemblyLoadContext\.Load|AppDomain\.(Load|ExecuteAssembly|CreateInstance|DefineDynamicAssembly))/,
    /^System\.(Activator\.Create(Com)?InstanceFrom|Reflection\.Emit\.(DynamicMethod\.new|AssemblyBuilder\.Define))/,
    /^(System\.CodeDom\.Compiler\.CodeDomProvider\.CompileAssembly|Microsoft\.CodeAnalysis\.CSharp\.Scripting\.CSharpScript\.)/,
  ],
  'module initializers': [],
};
const KINDS = Object.keys(APIS) as Kind[];
const STRING_TYPE = 0x0e;
/** After the header, the number of parameters and `void`. */
const FIRST_PARAMETER = 3;

/** What the runtime runs when the module is first used: the methods that its static constructor calls, or else that itself. */
function initializersOf(module: Module): Way[] {
  const [initializer] = module.typeDef(1).methodsNamed('.cctor');
  if (!initializer?.hasBody) return [];
  const kind = 'module initializers';
  const called: Way[] = [];
  for (const il = new InstructionReader(initializer.readBody().code); il.next(); )
    if (il.opcode === Opcode.Call && tableOf(il.operand) === Table.MethodDef)
      called.push({ kind, name: displayName(module.methodDef(rowOf(il.operand))), token: il.operand });
  return called.length > 0 ? called : [{ kind, name: '<Module>..cctor', token: initializer.token }];
}

/** In the order of their kinds, and then of their names. Overloads have one name. */
export function waysOf(module: Module): Way[] {
  const md = module.metadata;
  const found: Way[] = [];
  forEachRow(module, Table.ImplMap, (row) => {
    const library = md.string(Col.ModuleRefName, md.get(Col.ImplMapImportScope, row));
    found.push({ kind: 'P/Invoke', name: `${library}!${md.string(Col.ImplMapImportName, row)}`, token: md.token(Col.ImplMapMember, row) });
  });
  forEachRow(module, Table.MemberRef, (row, token) => {
    const [owner, name] = [module.typeNameAt(token), md.string(Col.MemberRefName, row)];
    if (owner === '') return;
    const takesPath = name === '.ctor' && md.blobBytes(Col.MemberRefSignature, row)[FIRST_PARAMETER] === STRING_TYPE;
    const full = `${owner}.${name === '.ctor' ? `new${takesPath ? '(string)' : ''}` : name}`;
    const type = owner.slice(owner.lastIndexOf('.') + 1);
    const kind = KINDS.find((each) => APIS[each].some((api) => api.test(full)));
    if (kind) found.push({ kind, name: name === '.ctor' ? `new ${type}` : `${type}.${name.replace(/^[gs]et_/, '')}`, token });
  });
  forEachRow(module, Table.Module, () => found.push(...initializersOf(module)));
  return found.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
}

/** What any of `after` reaches and none of `before` did. */
export function newCapabilities(before: readonly Module[], after: readonly Module[]): Capability[] {
  const [had, has] = [before, after].map((modules) => modules.flatMap(waysOf));
  return KINDS.flatMap((kind) => {
    const [old, fresh] = [had, has].map((all) => new Set(all.flatMap((each) => (each.kind === kind ? each.name : []))));
    const through = [...fresh].filter((name) => !old.has(name));
    return through.length > 0 ? { kind, through } : [];
  });
}
