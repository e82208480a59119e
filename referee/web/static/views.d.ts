// What typed files use of the server's views: web/undoing.py, web/desk/view.py and web/home/.

export type Offer = { undo: string | null; redo: string | null; key: string };
export type Question = { kind: "paper" | "figures"; text: string; at_mm: [number, number][] };
export type Clock = { minutes: number; ends_at_s: number | null; left_s: number | null };
export type GameLine = { id: string; result: string; status: string; winner: string | null; score: string };
export type TableLine = {
  round: number;
  number: number;
  players: [string, string];
  walkover: string | null;
  drawn: boolean;
  game: string | null;
  problem: string | null;
};
export type Desk = { games: GameLine[]; queue: { game: string; kind: string; title: string }[]; tables: TableLine[] };
export type Folder = { path: string; name: string; kind: "play" | "club" | null };
export type Listing = { here: Folder; up: string | null; inside: Folder[]; more: number };
export type Home = { folder: string; others: Record<string, Folder> };
