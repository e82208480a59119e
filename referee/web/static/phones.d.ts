// What typed files use of phones.js.

export const WARNING: string;
export function qrCode(link: string, title: string, text: string): HTMLElement;
export function showPhonesWith(codesFor: () => HTMLElement[]): Promise<void>;
export function hideToken(): void;
