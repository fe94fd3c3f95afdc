// npm start decompiles the sample, or whatever is given after `--`.

if (process.argv.length === 2) process.argv.push('samples/Sample.dll');
else process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/unlower.cjs');
