const LITTER = [
  /^\.git$/,
  /^(__pycache__|\.(mypy|pytest|ruff)_cache)$/,
  /^(\.DS_Store|\._.+|Thumbs\.db)$/s,
  /^\.idea$|___jb_(tmp|old)___$|^\..+\.kate-swp$/s,
  // Vim's swap files, Emacs's locks and autosaves, and the backups of both.
  /^\.(.*\.)?sw[a-p]$|^\.#|^#.*#$|.~$/s,
];

/** Whether git, Python, an editor or a file manager left this in a folder. `path` starts below that folder. */
export function isLitter(path: string): boolean {
  return path.split('/').some((name) => LITTER.some((pattern) => pattern.test(name)));
}

/** Only files are stored, so an empty folder is given one of this name in order to exist. */
export const FOLDER_MARKER = '.keep';
