// The page's address always holds the game, so that a copy of it, or Back, restores the game.

import { describe } from "./api.js";
import { SEATS } from "./match.js";
import { DEFAULT_OPPONENT, HUMAN } from "./roster.js";

const DEFAULTS = {
  game: "3x3",
  x: HUMAN,
  o: DEFAULT_OPPONENT,
  "x-name": "",
  "o-name": "",
  moves: "",
  shown: "",
  picked: "",
  paused: "",
  analysis: "",
  score: "0-0-0",
  counted: "",
  line: "",
  "line-from": "",
};

export class Link {
  #match;
  #analysis;
  /** Stands for the link that is being followed, which must not be written over meanwhile. */
  #following = null;

  constructor(match, analysis) {
    this.#match = match;
    this.#analysis = analysis;
    // The entry left behind keeps the old game, and the next write fills the new one.
    match.addEventListener("replacing", () => history.pushState(null, ""));
    addEventListener("popstate", () => this.follow());
  }

  /** Takes up the game in the address. If it has none that works, the game on the page stays. */
  async follow() {
    const following = (this.#following = resolve(location.hash));
    const { link, problem } = await following.then(
      (link) => ({ link }),
      async (problem) => ({ link: this.#match.game ? null : await resolve(""), problem }),
    );
    if (following !== this.#following) return;
    this.#following = null;
    if (link) {
      this.#analysis.enabled = link.analysis;
      this.#match.takeUp(link.game, link.setup);
    }
    if (problem) this.#match.notify(`That link does not work. ${problem.message}`);
  }

  write() {
    if (this.#following) return;
    const { game, players, names, shown, atLatest, picked, paused, tally, notes } = this.#match;
    const score = [tally.earlier.x, tally.earlier.tie, tally.earlier.o].join("-");
    const { line, from } = notes.get("audit") ?? {};
    const parts = {
      game: game.name,
      ...players,
      ...Object.fromEntries(SEATS.map((seat) => [`${seat}-name`, names[seat]])),
      moves: game.moves.join("-"),
      shown: !atLatest && `${shown}`,
      picked,
      paused: paused && "on",
      analysis: this.#analysis.enabled && "on",
      score: score !== DEFAULTS.score && score,
      counted: tally.counts && game.positions.at(-1).result && "on",
      line: line?.join("-"),
      "line-from": from,
    };
    const hash = `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
    if (location.hash !== hash) history.replaceState(null, "", hash);
  }
}

/** All that a link says, with its game as the server describes it. Throws if it makes no sense. */
async function resolve(hash) {
  const given = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  if (hash && !Object.keys(given).some((key) => key in DEFAULTS))
    throw new Error("It names no game, as #game=4x4 would.");
  const link = { ...DEFAULTS, ...given };
  const moves = cellsIn(link.moves);
  if (!/^\d*$/.test(link.shown) || link.shown > moves.length)
    throw new Error(`It can show from 0 to ${moves.length} moves, not ${link.shown}.`);
  if (!/^\d{1,6}-\d{1,6}-\d{1,6}$/.test(link.score))
    throw new Error("Its score must be three numbers, as in score=2-0-1.");
  const [x, tie, o] = link.score.split("-").map(Number);
  const game = link.game.replaceAll(" ", "+"); // as one that is typed into the address reads
  return {
    game: await describe({ game, moves }),
    setup: {
      players: { x: link.x, o: link.o },
      names: { x: link["x-name"], o: link["o-name"] },
      shown: Number(link.shown || moves.length),
      picked: link.picked,
      paused: link.paused === "on",
      tally: { earlier: { x, tie, o }, counts: link.counted === "on" },
      audit: link.line && (await auditOf(game, cellsIn(link.line), Number(link["line-from"]))),
    },
    analysis: link.analysis === "on",
  };
}

function cellsIn(text) {
  if (!/^[\d-]*$/.test(text)) throw new Error("Its moves must be cell numbers, as in moves=4-0-8.");
  return text.split("-").filter(Boolean).map(Number);
}

/** The note on a line that an audit found. A link cannot vouch for it, so it says only how it ends. */
async function auditOf(game, line, from) {
  const { positions, seats } = await describe({ game, moves: line });
  const { result } = positions.at(-1);
  if (!result || !(from >= 0 && from < line.length))
    throw new Error("Its line must be a whole game, and line-from one of its moves.");
  const ending = result === "tie" ? "ends in a tie" : `${seats[result]} wins`;
  return { text: `This link has a game against it that ${ending}.`, line, from, result };
}
