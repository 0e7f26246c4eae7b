import picocolors from 'picocolors';

export type Palette = ReturnType<typeof picocolors.createColors>;

export const PLAIN: Palette = picocolors.createColors(false);

export const isCapableTerminal = (stream: NodeJS.WriteStream): boolean =>
  stream.isTTY === true && process.env.TERM !== 'dumb';

export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const forced = !!FORCE_COLOR && FORCE_COLOR !== '0';
  return picocolors.createColors(!NO_COLOR && (forced || isCapableTerminal(stream)));
}
