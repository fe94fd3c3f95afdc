const CSHARP_PROJECT = '{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}';
const CONFIGURATIONS = ['Debug|Any CPU', 'Release|Any CPU'];

/** A Visual Studio solution of these project files. Their ids only need to differ, and are the same in every run. */
export function solutionFile(projectPaths: readonly string[]): string {
  const ids = projectPaths.map((_, i) => `{00000000-0000-4000-8000-${String(i + 1).padStart(12, '0')}}`);
  const builds = (id: string): string[] =>
    CONFIGURATIONS.flatMap((name) => [`${id}.${name}.ActiveCfg = ${name}`, `${id}.${name}.Build.0 = ${name}`]);
  const section = (head: string, lines: readonly string[]): string[] => [
    `\tGlobalSection${head}`,
    ...lines.map((line) => `\t\t${line}`),
    '\tEndGlobalSection',
  ];
  return [
    'Microsoft Visual Studio Solution File, Format Version 12.00',
    ...projectPaths.flatMap((path, i) => [`Project("${CSHARP_PROJECT}") = "${path.split('/')[0]}", "${path}", "${ids[i]}"`, 'EndProject']),
    'Global',
    ...section(
      '(SolutionConfigurationPlatforms) = preSolution',
      CONFIGURATIONS.map((name) => `${name} = ${name}`),
    ),
    ...section('(ProjectConfigurationPlatforms) = postSolution', ids.flatMap(builds)),
    'EndGlobal',
    '',
  ].join('\n');
}
