// The page's address always holds the game, so that a copy of it, or Back, restores the game.
// The score is no part of a link, so the browser's history keeps it beside the address.

import { describe } from "./api.js";
import { SEATS } from "./match.js";
import { DEFAULT_OPPONENT, HUMAN } from "./roster.js";
import { NO_GAMES } from "./score.js";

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
    match.addEventListener("replacing", () => history.pushState(history.state, ""));
    addEventListener("popstate", () => this.follow());
  }

  /** Takes up the game in the address. If it has none that works, the game on the page stays. */
  async follow() {
    const tally = history.state;
    const following = (this.#following = resolve(location.hash));
    const { link, problem } = await following.then(
      (link) => ({ link }),
      async (problem) => ({ link: this.#match.game ? null : await resolve(""), problem }),
    );
    if (following !== this.#following) return;
    this.#following = null;
    if (link) {
      this.#analysis.enabled = link.analysis;
      this.#match.takeUp(link.game, { ...link.setup, tally: tally ?? NO_GAMES });
    }
    if (problem) this.#match.notify(`That link does not work. ${problem.message}`);
  }

  write() {
    if (this.#following) return;
    const { game, players, names, shown, atLatest, picked, paused, tally } = this.#match;
    const parts = {
      game: game.name,
      ...players,
      ...Object.fromEntries(SEATS.map((seat) => [`${seat}-name`, names[seat]])),
      moves: game.moves.join("-"),
      shown: !atLatest && `${shown}`,
      picked,
      paused: paused && "on",
      analysis: this.#analysis.enabled && "on",
    };
    const hash = `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
    const written =
      location.hash === hash && JSON.stringify(history.state) === JSON.stringify(tally);
    if (!written) history.replaceState(tally, "", hash);
  }
}

/** All that a link says, with its game as the server describes it. Throws if it makes no sense. */
async function resolve(hash) {
  const given = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  if (hash && !Object.keys(given).some((key) => key in DEFAULTS))
    throw new Error("It names no game, as #game=4x4 would.");
  const link = { ...DEFAULTS, ...given };
  if (!/^[\d-]*$/.test(link.moves))
    throw new Error("Its moves must be cell numbers, as in moves=4-0-8.");
  const moves = link.moves.split("-").filter(Boolean).map(Number);
  if (!/^\d*$/.test(link.shown) || link.shown > moves.length)
    throw new Error(`It can show from 0 to ${moves.length} moves, not ${link.shown}.`);
  return {
    // A "+" that someone typed into the address reads as a space.
    game: await describe({ game: link.game.replaceAll(" ", "+"), moves }),
    setup: {
      players: { x: link.x, o: link.o },
      names: { x: link["x-name"], o: link["o-name"] },
      shown: Number(link.shown || moves.length),
      picked: link.picked,
      paused: link.paused === "on",
    },
    analysis: link.analysis === "on",
  };
}
