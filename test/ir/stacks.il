// Values that stay on the stack in ways that no compiler leaves them.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly Stacks { }

.class public abstract sealed Stacks extends [System.Runtime]System.Object
{
  .method public static int32 AroundALoop(int32 n)
  {
    ldc.i4.0
    ldarg.0
  again:
    ldc.i4.1
    sub
    dup
    brtrue again
    add
    ret
  }

  .method public static int32 BackToAHead(int32 n)
  {
    ldc.i4.1
    br test
  body:
    ldc.i4.2
    mul
  test:
    ldarg.0
    switch (body, body, done)
  done:
    ret
  }

  .method public static int32 ThroughAnAddress(int32 n)
  {
    ldarga.s n
    ldarga n
    ldind.i4
    stind.i4
    ldarg.0
    dup
    ldarg.0
    brfalse dropped
    pop
    ret
  dropped:
    ldnull
    throw
  }

  .method public static int32 Onward(int32 n)
  {
    jmp int32 Stacks::AroundALoop(int32)
  }
}
