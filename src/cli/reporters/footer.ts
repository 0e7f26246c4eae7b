const ERASE_DOWN = '\r\x1b[J';
const [HIDE_CURSOR, SHOW_CURSOR] = ['\x1b[?25l', '\x1b[?25h'];
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];
const FRAME_MILLISECONDS = 100;

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

/**
 * Lines that are redrawn below a terminal's ordinary output. Between frames the cursor rests on the first of them,
 * so erasing needs no count of rows, which a resize would spoil.
 */
export class Footer {
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly terminal: NodeJS.WriteStream,
    private readonly frame: (size: Size) => readonly string[],
  ) {}

  show(): void {
    if (this.timer) return;
    this.timer = setInterval(this.draw, FRAME_MILLISECONDS).unref();
    this.terminal.on('resize', this.draw);
    process.on('exit', this.hide).on('SIGTSTP', this.suspend);
    this.draw();
  }

  readonly hide = (): void => {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    this.terminal.off('resize', this.draw);
    process.off('exit', this.hide).off('SIGTSTP', this.suspend);
    this.terminal.write(ERASE_DOWN + SHOW_CURSOR);
  };

  /** What `write` prints stays, above the footer. */
  above(write: () => void): void {
    if (this.timer) this.terminal.write(ERASE_DOWN);
    write();
    if (this.timer) this.draw();
  }

  private readonly draw = (): void => {
    // A terminal that nobody has sized reports zeros.
    const lines = this.frame({ columns: this.terminal.columns || 80, rows: this.terminal.rows || 24 });
    const back = lines.length > 1 ? `\x1b[${lines.length - 1}A` : '';
    // Wrapping is off in case a character is wider than it was counted.
    this.terminal.write(`${HIDE_CURSOR}${ERASE_DOWN}${WRAP_OFF}${lines.join('\n')}${WRAP_ON}${back}\r`);
  };

  /** Ctrl-Z must give the shell its cursor back. With our listener gone, the signal stops us until `fg`. */
  private readonly suspend = (): void => {
    this.hide();
    process.kill(process.pid, 'SIGTSTP');
    this.show();
  };
}
