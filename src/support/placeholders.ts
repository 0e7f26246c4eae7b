/** What is shown in place of a secret. */
export const MASK = '(sensitive)';

/** What is shown in place of a value that an operation has yet to report. */
export const KNOWN_AFTER_APPLY = '(known after apply)';

/** What is shown in place of a value that differs between the instances that are shown as one. */
export const VARIES = '(differs by instance)';
