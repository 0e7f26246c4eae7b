import type { Command } from 'commander';
import { addCommand } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { standalone } from '../late.js';

export function addCsarCommands(program: Command, invocation: Invocation): void {
  addCommand(program, 'package <folder>', 'pack a folder into a CSAR', 'opera package -t service.yaml -o app.zip .')
    .option('-t, --service-template <file>', 'the entry template, within the folder')
    .option('-o, --output <file>', 'the zip to write')
    .action(async (folder: string, flags: { serviceTemplate?: string; output?: string }) => {
      invocation.say(
        `CSAR was created and packed to '${await standalone.packageCsar({ folder, entry: flags.serviceTemplate, output: flags.output })}'.`,
      );
    });

  addCommand(program, 'unpackage <csar>', 'unpack a CSAR', 'opera unpackage -d app app.zip')
    .option('-d, --destination <folder>', 'where to unpack it')
    .action(async (zip: string, flags: { destination?: string }) => {
      invocation.say(
        `The CSAR was unpackaged to '${await standalone.unpackageCsar({ zip, destination: flags.destination })}'.`,
      );
    });
}
