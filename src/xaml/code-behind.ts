// The part of a class that the XAML compiler generates: `InitializeComponent`, `Connect`, a field for each name, and an application's
// `Main`. It holds what BAML lacks, and a project may leave it out only if the XAML would give all of it again.

import { Access } from '../metadata/flags.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import type { Entity } from '../symbols/entity.ts';
import { Field, Method } from '../symbols/members.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import {
  type Connection,
  type Connectors,
  connectionOf,
  eventHookup,
  type Hookup,
  isIdentifier,
  LOADED_FLAG,
  setsLoadedFlag,
  THIS,
} from './connections.ts';
import { effectsOf, isAllReached, isCall, NotGenerated, type Term, term } from './effects.ts';

const CONNECTOR = /^System\.Windows\.Markup\.I(Component|Style)Connector$/;
const COMPONENT_URI = /^\/([^;]+)(?:;V([\d.]+))?(?:;([\da-fA-F]+))?;component\/(.+)\.xaml$/;
const CALL_WITH_URI = 'call(this,new(string,int))';
const URI_KINDS = { absolute: 1, relative: 2 };
/** Those that the XAML compiler writes, and the C# compiler's own. */
const EXPECTED_ATTRIBUTE =
  /^System\.(STAThread|Diagnostics\.(DebuggerNonUserCode|CodeAnalysis\.SuppressMessage)|CodeDom\.Compiler\.GeneratedCode|ComponentModel\.EditorBrowsable|Runtime\.CompilerServices\.Nullable(Context)?)Attribute$/;

/** How `InitializeComponent` names its BAML. The build takes the version and the token from the project. */
export interface ComponentUri {
  readonly assembly: string;
  readonly version: string;
  readonly token: string;
  /** The resource's name, without its extension. */
  readonly stem: string;
}

export function isFromXamlCompiler(entity: Entity): boolean {
  return entity.attribute('System.CodeDom.Compiler.GeneratedCodeAttribute')?.firstString === 'PresentationBuildTasks';
}

/** Whether the class is the `x:Class` of some XAML, whoever wrote its code. */
export function loadsXaml(def: TypeDef): boolean {
  return def.methodsNamed('InitializeComponent').length > 0 && def.fieldNamed(LOADED_FLAG) !== null;
}

/** The text of `new Uri(text, kind)`, if the kind is the one that the text has. */
function uriText(uri: Term): string | null {
  if (!isCall(uri, 'new(string,int)', 'System.Uri..ctor')) return null;
  const text = `${uri.args[0].symbol}`;
  return uri.args[1].symbol === (/^\w+:/.test(text) ? URI_KINDS.absolute : URI_KINDS.relative) ? text : null;
}

export class CodeBehind {
  readonly def: TypeDef;
  /** Null for an application that needs no BAML. */
  uri: ComponentUri | null = null;
  startupUri: string | null = null;
  readonly applicationEvents: Hookup[] = [];
  /** Whether it has the `Main` of an `ApplicationDefinition`. */
  hasMain = false;
  splashScreen: string | null = null;
  /** The first thing found that the XAML compiler would not generate. */
  objection: string | null = null;
  /** The tokens of the generated members, and of the rows that list the generated interfaces. */
  readonly tokens: number[] = [];
  private readonly connectors: Connectors;

  constructor(def: TypeDef) {
    this.def = def;
    const connectors = def.methods.filter(({ explicitOverrides }) =>
      explicitOverrides.some(({ name, declaring }) => name === 'Connect' && CONNECTOR.test(declaring.fullName)),
    );
    this.connectors = new Map(connectors.map((connect) => [connect, new Set()]));
    this.attempt(() => this.readInitializer());
    this.attempt(() => this.readMain());
    this.attempt(() => this.readRest());
  }

  object(reason: string): void {
    this.objection ??= reason;
  }

  connection(id: number): Connection | null {
    const connection = this.attempt(() => connectionOf(this.connectors, id));
    if (connection?.field) this.claimField(connection.field);
    return connection;
  }

  /** Call it once every id of the BAML has been asked for. */
  checkAllConnected(): void {
    for (const [connect, reached] of this.connectors)
      if (this.objection === null && !isAllReached(connect, reached)) this.object('Connect has a case that the BAML does not use');
  }

  private attempt<T>(read: () => T): T | null {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof NotGenerated)) throw error;
      this.object(error.message);
      return null;
    }
  }

  private claim(member: Method | Field): void {
    const isMarked = !(member instanceof Method) || isFromXamlCompiler(member);
    if (
      member.declaring !== this.def ||
      !isMarked ||
      (member instanceof Field && !isIdentifier(member.name)) ||
      !member.attributes.every(({ typeName }) => EXPECTED_ATTRIBUTE.test(typeName))
    )
      this.object(`${member.name} is not declared as the XAML compiler declares it`);
    this.tokens.push(member.token);
  }

  private claimField(field: Field): void {
    // Any other flag makes it static, read-only or the like.
    if (field.flags !== field.access || field.access === Access.PrivateProtected || field.isVolatile || this.tokens.includes(field.token))
      this.object(`${field.name} is not declared as the XAML compiler declares it`);
    this.claim(field);
  }

  private generatedMethod(name: string): Method | undefined {
    return this.def.methodsNamed(name).find(isFromXamlCompiler);
  }

  private readInitializer(): void {
    const method = this.def.methodsNamed('InitializeComponent').find(({ parameterTypes }) => parameterTypes.length === 0);
    if (!method) return;
    this.claim(method);
    const other = new NotGenerated('InitializeComponent has other code');
    const effects = effectsOf(method, [THIS]);
    const last = effects.at(-1);
    let settings = effects;
    if (last && isCall(last, CALL_WITH_URI, 'System.Windows.Application.LoadComponent')) {
      const [, assembly, version = '', token = '', stem] = COMPONENT_URI.exec(uriText(last.args[1]) ?? '') ?? [];
      const test = effects.findIndex(({ shape }) => shape === 'test');
      const flag = effects[test]?.symbol as Field;
      // Once the flag is set, nothing may happen after the test.
      if (!stem || flag?.name !== LOADED_FLAG || !setsLoadedFlag(effects[test + 1]) || effectsOf(method, [THIS], 1).length !== test + 1)
        throw other;
      this.uri = { assembly, version, token, stem };
      this.claimField(flag);
      settings = effects.slice(0, -1).toSpliced(test, 2);
    }
    for (const effect of settings) {
      const event = eventHookup(effect, 'this');
      if (event) this.applicationEvents.push(event);
      else if (isCall(effect, CALL_WITH_URI, 'System.Windows.Application.set_StartupUri') && this.startupUri === null) {
        this.startupUri = uriText(effect.args[1]);
        if (this.startupUri === null) throw other;
      } else throw other;
    }
  }

  private readMain(): void {
    const main = this.generatedMethod('Main');
    if (!main) return;
    this.claim(main);
    this.hasMain = true;
    const effects = effectsOf(main, []);
    const [splash] = effects;
    if (isCall(splash, 'call(new(string),int)', 'System.Windows.SplashScreen.Show') && splash.args[1].symbol === 1) {
      this.splashScreen = `${splash.args[0].args[0].symbol}`;
      effects.shift();
    }
    const { fullName } = this.def;
    const wanted = [
      ...(this.generatedMethod('InitializeComponent') ? [`${fullName}.InitializeComponent`] : []),
      'System.Windows.Application.Run',
    ];
    const app = effects[0]?.args[0];
    const isUsual =
      effects.length === wanted.length && effects.every((effect, i) => isCall(effect, 'call(new)', wanted[i]) && effect.args[0] === app);
    if (!isUsual || !isCall(app, 'new', `${fullName}..ctor`)) throw new NotGenerated('Main has other code');
  }

  private readRest(): void {
    const { def } = this;
    if (!def.fullName.split('.').every(isIdentifier)) this.object('its class is not one that XAML can name');
    for (const connect of this.connectors.keys()) this.claim(connect);
    // No element has this id, so it shows what is done besides the cases.
    if (connectionOf(this.connectors, 0)) this.object('Connect has other code');
    const rows = def.module.metadata.rowsWhere(Col.InterfaceImplClass, def.token);
    for (const [i, face] of def.interfaces.entries())
      if (CONNECTOR.test(face.def?.fullName ?? '')) this.tokens.push(makeToken(Table.InterfaceImpl, rows[i]));
    const factory = this.generatedMethod('_CreateDelegate');
    if (!factory) return;
    this.claim(factory);
    const effects = effectsOf(factory, [THIS, term('type'), term('handler')]);
    if (effects.length !== 1 || !isCall(effects[0], 'call(type,this,handler)', 'System.Delegate.CreateDelegate'))
      throw new NotGenerated('_CreateDelegate has other code');
  }
}
