// What `inarow analyse` says of each move of a game, kept as it arrives.

import { search } from "./api.js";

const keyOf = ({ name, moves }, ply) => `${name} ${moves.slice(0, ply + 1)}`;

export class Review {
  /** Why the server could not go on, if so. It is not asked again for the same game. */
  error = null;

  #onChange;
  #byMove = new Map();
  /** The game that the server was last asked about, and what stops that. */
  #asked = null;
  #work = null;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  at(game, ply) {
    return this.#byMove.get(keyOf(game, ply));
  }

  /** The analysis of the game's moves, as far as it has come. */
  of(game) {
    const all = game.moves.map((_, ply) => this.at(game, ply));
    return all.slice(0, [...all, undefined].indexOf(undefined));
  }

  /** Works on `game`, or with null on none. Work on its earlier moves is not interrupted. */
  async follow(game) {
    const last = this.#asked?.moves.length - 1;
    const goesOn = game && this.#asked && keyOf(game, last) === keyOf(this.#asked, last);
    if (goesOn && (this.#work || this.error)) return;
    this.#work?.abort();
    this.#work = this.#asked = this.error = null;
    const known = game && this.of(game).length;
    if (!game || known === game.moves.length) return;

    const first = Math.max(0, known - 1); // a reply can show that the move before it loses
    this.#asked = game;
    const { signal } = (this.#work = new AbortController());
    let ply = first;
    const keep = ({ found }) => {
      if (!found) return;
      this.#byMove.set(keyOf(game, ply++), found);
      this.#onChange();
    };
    const request = { game: game.name, moves: game.moves, first };
    const error = await search("review", request, signal, keep).catch(({ message }) => message);
    if (signal.aborted) return;
    this.#work = null;
    this.error = error;
    this.#onChange();
  }
}
