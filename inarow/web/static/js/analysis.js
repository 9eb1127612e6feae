// What the solver and a learner make of the match's positions, fetched one at a time and kept.

import { search } from "./api.js";
import { otherSeat } from "./match.js";

export class Analysis extends EventTarget {
  enabled = false;

  #match;
  #answers = new Map();
  #pending = null;

  constructor(match) {
    super();
    this.#match = match;
    match.addEventListener("change", () => this.#fetchNext());
  }

  /** Whatever failed or ran out of time before gets another try. */
  setEnabled(enabled) {
    this.enabled = enabled;
    for (const [key, { error, results }] of this.#answers)
      if (error || results?.includes("unknown")) this.#answers.delete(key);
    this.#update();
  }

  /** Whose preferences to show: a learner in the game, or else the one picked. */
  get learner() {
    const { players, position, picked, roster, game } = this.#match;
    return [players[position.seat], players[otherSeat(position.seat)], picked]
      .map((id) => roster.find(id)?.network)
      .find((network) => network && roster.fits(network.id, game));
  }

  /** `{value, results, mistakes}` for the position after `ply` moves, once it has arrived. */
  solution(ply = this.#match.shown) {
    return this.#answers.get(this.#solutionKey(ply));
  }

  /** `{kind, scores, choice, estimate}` for the position on the board, once it has arrived. */
  get preferences() {
    return this.#answers.get(this.#preferencesKey());
  }

  #solutionKey(ply) {
    return this.#key("solution", ply);
  }

  #preferencesKey() {
    const player = this.learner?.id;
    return player && this.#key("preferences", this.#match.shown, { player });
  }

  /** A request as text, or null if there is nothing to ask. */
  #key(path, ply, details) {
    if (!this.enabled || this.#match.game.positions[ply].result) return null;
    return JSON.stringify([path, { ...this.#match.request(ply), ...details }]);
  }

  /** The board comes first; then the move list, from its end, where positions solve fastest. */
  async #fetchNext() {
    const { game, shown } = this.#match;
    const history = game.moves.map((_, ply) => this.#solutionKey(ply)).reverse();
    const wanted = [this.#solutionKey(shown), this.#preferencesKey(), ...history];
    const key = wanted.find((key) => key && !this.#answers.has(key));
    if (key === this.#pending?.key) return;
    this.#pending?.work.abort();
    this.#pending = key && { key, work: new AbortController() };
    if (!key) return;

    const { signal } = this.#pending.work;
    const [path, body] = JSON.parse(key);
    const answer = await search(path, body, signal).catch((error) => ({ error: error.message }));
    if (signal.aborted) return;
    this.#answers.set(key, answer);
    this.#update();
  }

  #update() {
    this.#fetchNext();
    this.dispatchEvent(new Event("change"));
  }
}
