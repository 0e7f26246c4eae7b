declare module 'pgpass' {
  /** Looks a login up in `~/.pgpass`, or in the file that `PGPASSFILE` names. */
  export default function pgpass(login: object, found: (password: string | undefined) => void): void;
}
