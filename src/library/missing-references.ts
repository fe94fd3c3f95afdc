const SHARED_FRAMEWORKS = [
  {
    title: 'ASP.NET Core',
    pack: 'Microsoft.AspNetCore.App.Ref',
    own: /^Microsoft\.(AspNetCore|JSInterop|Net\.Http\.Headers)\b/,
    brings: /^Microsoft\.Extensions\./,
  },
  {
    title: 'Windows Desktop (WPF and Windows Forms)',
    pack: 'Microsoft.WindowsDesktop.App.Ref',
    own: /^(Presentation(Core|Framework|UI)|ReachFramework|UIAutomation\w+|WindowsFormsIntegration|System\.(Windows\.\w+|Xaml|Printing))\b/,
    brings: /^(System\.Drawing\.Common|Accessibility)$/,
  },
];

/** Sentences that name the references that were not found, and say how to supply them. */
export function adviceOnMissing(names: readonly string[], supply = 'give their folder with -r'): string[] {
  const advice: string[] = [];
  let rest = names;
  for (const { title, pack, own, brings } of SHARED_FRAMEWORKS) {
    if (!rest.some((name) => own.test(name))) continue;
    const members = rest.filter((name) => own.test(name) || brings.test(name));
    rest = rest.filter((name) => !members.includes(name));
    advice.push(
      `the ${title} framework was not found, so the code may be less exact ` +
        `(install it, or unzip the assemblies of the NuGet package ${pack} and ${supply}): ${members.join(', ')}`,
    );
  }
  if (rest.length > 0) advice.push(`references not found, so the code may be less exact (${supply}): ${rest.join(', ')}`);
  return advice;
}
