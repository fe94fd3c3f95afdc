.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly extern System.Console { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly Hidden { }

.class interface abstract '~9.~1'
{
  .method public hidebysig newslot abstract virtual instance int32 '~5'(int32 '~1') { }
}

.class '~9.~2' extends [System.Runtime]System.Exception implements '~9.~1', [System.Runtime]System.IDisposable
{
  .field public string '~3'
  .field public int32 '~4'
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [System.Runtime]System.Exception::.ctor() ret }
  .method public hidebysig newslot virtual instance int32 '~5'(int32 '~1') { ldarg.1 ret }
  .method public hidebysig specialname instance string '~6'() { ldstr "property" ret }
  .method public hidebysig newslot virtual instance string '~7'()
  {
    .override [System.Runtime]System.Exception::ToString
    ldarg.0 call instance string '~9.~2'::'~6'() ret
  }
  .method private hidebysig newslot virtual final instance void '~1'() { .override [System.Runtime]System.IDisposable::Dispose ret }
  .property instance string '~0'() { .get instance string '~9.~2'::'~6'() }
}

.class '~9.~3' extends '~9.~2'
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void '~9.~2'::.ctor() ret }
  .method public hidebysig virtual instance int32 '~5'(int32 '~1') { ldarg.1 ldc.i4.2 mul ret }
}

.class abstract sealed Program extends [System.Runtime]System.Object
{
  .class nested assembly 'map@12-1' extends [System.Runtime]System.Object
  {
    .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [System.Runtime]System.Object::.ctor() ret }
  }
  .method public static void 'adds (two) numbers'() { ret }
  .method public static void '|Even|Odd|'() { ret }
  .method public static void 'event'() { ret }
  .method public static int32 Add(int32, int32) { ldarg.0 ldarg.1 add ret }
  .method static void Main()
  {
    .entrypoint
    newobj instance void '~9.~3'::.ctor()
    dup
    call void [System.Console]System.Console::WriteLine(object)
    ldc.i4.3
    callvirt instance int32 '~9.~1'::'~5'(int32)
    call void [System.Console]System.Console::WriteLine(int32)
    ret
  }
}
