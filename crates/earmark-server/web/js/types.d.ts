// The parts of the API's answers that the page reads. The OpenAPI document has them all.

export type Span = { start: number; end: number };
export type Whence = {
  recording: string;
  recording_id: string;
  station?: string | null;
  date?: string | null;
  time?: string | null;
};
export type Session = { access: "read" | "full"; guarded: boolean; read_token: string | null };
export type Summary = { recordings: number; hours: number; stations: string[]; topics: string[]; min_score: number };
export type Searched = { recordings: number; hours: number; cautions: string[]; unread: string[] };
export type Mark = "right" | "wrong" | null;
export type Hit = Whence &
  Span & {
    term: string;
    score: number;
    before: string;
    heard: string;
    after: string;
    language: string;
    repeat: boolean;
    mark: Mark;
  };
export type HitPage = { hits: Hit[]; next: string | null; searched: Searched };
export type Listed = Whence & { duration: number; listened: number; languages: string; problem: string | null };
export type RecordingPage = { recordings: Listed[]; next: string | null; total: number };
export type Story = Span & { topic: string | null; keywords: string[] };
export type Segment = Span & { class: "speech" | "music" | "noise" | "silence"; repeat: boolean };
export type Recording = Listed & {
  language: string | null;
  growing: boolean;
  unplayable: string | null;
  stories: Story[] | null;
  segments: Segment[] | null;
  gaps: [number, number][];
};
export type Waveform = Span & { peaks: number[] };
export type TopicWindow = Span & { topics: { topic: string; score: number }[] };
export type Word = Span & { word: string; joined: boolean };
export type Line = { language: string; words: Word[] };
export type Count = { query: string; day: string | null; station: string | null; mentions: number; hours: number };
export type Outage = { station: string; since: string; until: string; duration: number; cause: string; detail: string };
export type Trends = { counts: Count[]; outages: Outage[]; searched: Searched };
export type Stations = {
  watching: boolean;
  stations: { name: string; state: string; delay: number; title: string | null }[];
  problems: string[];
};
export type Alert = Partial<Whence & Span> & {
  id: string;
  kind: string;
  message: string;
  time: string;
  watchlist?: string;
  term?: string;
  query?: string;
  context?: string;
  heard?: string;
  language?: string;
};
export type AlertPage = { alerts: Alert[]; next: string | null; latest: string };
export type Settings = {
  name: string;
  terms: string[];
  queries: string[];
  stations: string[];
  min_score: number | null;
  cool_down: string | null;
  stories: boolean | null;
  to: string[] | null;
  revision: string | null;
};
export type Watchlists = {
  watchlists: { settings: Settings; files: number }[];
  stations: string[];
  recipients: string[];
  cautions: string[];
};
export type Upload = {
  id: number;
  name: string;
  state: "waiting" | "listening" | "added" | "known" | "postponed" | "failed";
  progress: number;
  recording_id: string | null;
  problem: string | null;
};
export type Uploads = { uploads: Upload[]; largest: number };

/** What a view is given. `signal` is aborted when it is left. */
export type Visit = { root: HTMLElement; id: string; params: URLSearchParams; session: Session; signal: AbortSignal };
export type Params = URLSearchParams | Record<string, string | number | boolean | null | undefined>;
export type Child = Node | string | null | undefined | false | Child[];
