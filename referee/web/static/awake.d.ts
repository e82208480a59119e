// What typed files use of awake.js.

export function keepAwake(wanted: boolean): void;
