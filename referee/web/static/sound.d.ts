// What typed files use of sound.js.

export type Noise = "explosion" | "sizzle" | "protest" | "fanfare";

export function announce(noises: (Noise | false | null | undefined)[], sentences: (string | false)[]): void;
export function startSound(): void;
