// What the TANK! page is sent: web/grid/views.py and app.py.

export type Side = "X" | "O";
export type Cell = [row: number, column: number];
export type Kind = "move" | "shell" | "destroy" | "commandeer";
export type Option = { kind: Kind; start: Cell | null; end: Cell | null; target: Cell | null };
export type Outcome = { winner: Side | null; reason: "last_side" | "no_action" | "resigned" | "agreed" };
export type ScreenView = {
  kind: "screen";
  key: string;
  board: string[];
  before: string[];
  computer: { side: Side; strength: string } | null;
  to_play: Side | null;
  passes: Side | null;
  outcome: Outcome | null;
  options: Option[];
  threats: { tank: Cell; cells: Cell[] }[];
  history: { side: Side; text: string }[];
  can_undo: boolean;
};
export type PhotoView = {
  picture: string;
  board: string[];
  changed: Cell[];
  doubtful: Cell[];
  side: Side | null;
  action: Kind | null;
  mood: "start" | "same" | "legal" | "unsure" | "illegal";
  title: string;
  text: string;
  to_check: string;
};
export type PaperView = {
  kind: "paper";
  key: string;
  photos: PhotoView[];
  to_play: Side | null;
  outcome: Outcome | null;
};
export type View = ScreenView | PaperView;
export type Answer = { view: View | null; waiting: string };
export type Listed = {
  number: number;
  time_s: number;
  title: string;
  standing: string;
  board: string[];
  is_over: boolean;
};
export type Lobby = { boards: Record<string, string[]>; games: Listed[] };
