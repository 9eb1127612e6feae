// What the solver and a learner make of the position on the board, fetched one at a time and kept.

import { search } from "./api.js";
import { otherSeat } from "./match.js";
import { Review } from "./review.js";

export class Analysis extends EventTarget {
  enabled = false;
  review = new Review(() => this.#update());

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
    if (this.#match.variation) this.#match.show(this.#match.shown);
    for (const [key, { error, results }] of this.#answers)
      if (error || results?.includes("unknown")) this.#answers.delete(key);
    this.#update();
  }

  /** For when a checkpoint has been replaced. */
  forgetAnswers() {
    this.#answers.clear();
    this.#update();
  }

  /** Whose preferences to show: a learner in the game, or else the one picked. */
  get learner() {
    const { players, position, picked, roster, game } = this.#match;
    return [players[position.seat], players[otherSeat(position.seat)], picked]
      .map((id) => roster.find(id)?.network)
      .find((network) => network && roster.fits(network.id, game));
  }

  /** `{value, results, quickest}` for the position on the board, once it has arrived. */
  get solution() {
    return this.#answers.get(this.#key("solution"));
  }

  /** `{kind, scores, choice, estimate}` for the position on the board, once it has arrived. */
  get preferences() {
    return this.#answers.get(this.#preferencesKey());
  }

  #preferencesKey() {
    const player = this.learner?.id;
    return player && this.#key("preferences", { player });
  }

  /** A request as text, or null if there is nothing to ask. */
  #key(path, details) {
    if (!this.enabled || this.#match.position.result) return null;
    return JSON.stringify([path, { ...this.#match.request(), ...details }]);
  }

  async #fetchNext() {
    this.review.follow(this.enabled ? this.#match.game : null);
    const wanted = [this.#key("solution"), this.#preferencesKey()];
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
