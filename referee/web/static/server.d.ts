// What typed files use of server.js.

export type Answer = { said?: string; game?: string };
export type Refusal = Error & { status?: number; choices?: string[] };

export function sleep(ms: number): Promise<void>;
export function request<Result = Answer>(path: string, body?: object): Promise<Result>;
export function onPhoto(inputs: HTMLElement[], send: (photo: File) => unknown): void;
export function awaited<Result>(doing: string, answer: Promise<Result>): Promise<Result | null>;
export function act(action: string, body?: object, doing?: string): Promise<Answer | null>;
