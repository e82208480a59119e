// What typed files use of dom.js.

type Child = Node | string | number | false | null | undefined;
export type Children = (Child | Child[])[];

export function byId(id: string): HTMLElement;
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes?: object,
  ...children: Children
): HTMLElementTagNameMap[Tag];
export function svg(tag: string, attributes?: object, ...children: Children): SVGElement;
export function bringIntoView(node: Element, block?: ScrollLogicalPosition): void;
export function remembered(name: string, value?: string): string | null;
export function button(label: string, onclick: () => unknown, className?: string): HTMLButtonElement;
export function row(...children: Children): HTMLDivElement;
export function refill(parent: Element, ...children: Children): void;
export function counted(number: number, noun: string): string;
export function toast(text: string, mood?: string): void;
export function openDialog(title: string, ...children: Children): void;
export function closeDialog(): void;
