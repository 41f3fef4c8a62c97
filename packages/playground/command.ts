import { Command, InvalidArgumentError } from 'commander';
import { DEFAULT_FOLDER, serve, siteIn } from './site';

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}

const command = new Command('npm run playground --')
  .description('build the playground as static files, and serve them on this machine')
  .option('--port <n>', 'where to serve it', portNumber, 8000)
  .option('--no-serve', 'only build it')
  .parse();
const flags = command.opts<{ port: number; serve: boolean }>();

const site = await siteIn(DEFAULT_FOLDER);
await site.rebuild();
console.log(`The page is in ${DEFAULT_FOLDER}`);
if (flags.serve) {
  const address = await serve(site, flags.port).catch((error: Error) =>
    command.error(`cannot serve the page: ${error.message}\nChoose another port with --port.`),
  );
  console.log(`Open ${address} and stop with Ctrl-C.`);
} else {
  await site.dispose();
}
