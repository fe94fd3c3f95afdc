// A small application on an old CsvHelper, for the rows about upgrades. Its packages come from NuGet.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../test/support/paths.ts';

export const IMPORTER = join(CACHE, 'bench-importer');
export const IMPORTER_OUTPUT = join(IMPORTER, 'bin/Debug/net10.0');

const PROJECT = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="CsvHelper" Version="15.0.5" />
    <PackageReference Include="FluentValidation" Version="9.5.4" />
    <PackageDownload Include="CsvHelper" Version="[33.1.0]" />
  </ItemGroup>
</Project>`;

const PROGRAM = `using System.Globalization; using CsvHelper; using CsvHelper.Configuration; using CsvHelper.TypeConversion; using FluentValidation;
using var csv = new CsvReader(new StringReader("id;name\\n1;Ann\\n"), CultureInfo.InvariantCulture);
csv.Configuration.Delimiter = ";";
csv.Configuration.PrepareHeaderForMatch = (header, _) => header.ToLower();
csv.Configuration.RegisterClassMap<RowMap>();
foreach (var row in csv.GetRecords<Row>()) Console.WriteLine(row.Name + new Rules().Validate(row).IsValid);
public class Row { public int Id { get; set; } public string Name { get; set; } }
public class RowMap : ClassMap<Row> { public RowMap() { Map(row => row.Id); Map(row => row.Name).TypeConverter<Upper>(); } }
public class Upper : DefaultTypeConverter { public override object ConvertFromString(string text, IReaderRow row, MemberMapData data) => text.ToUpper(); }
public class Rules : AbstractValidator<Row> { public Rules() { RuleFor(row => row.Name).NotEmpty(); } }`;

export function buildImporter(dotnet: string): void {
  if (existsSync(join(IMPORTER_OUTPUT, 'Importer.dll'))) return;
  mkdirSync(IMPORTER, { recursive: true });
  writeFileSync(join(IMPORTER, 'Importer.csproj'), PROJECT);
  writeFileSync(join(IMPORTER, 'Program.cs'), PROGRAM);
  execFileSync(dotnet, ['build', '-nodeReuse:false'], { cwd: IMPORTER });
}
