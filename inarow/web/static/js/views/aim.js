// How a person chooses a cell: by pointer, by keyboard, or on small cells by two taps.

import { byId, onClick } from "../dom.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
// A finger often misses a cell that is narrower than this.
const FINGER_PIXELS = 36;

export class Aim extends EventTarget {
  /** The cell that is pointed at, focused or tapped once; null if there is none. */
  cell = null;
  /** Whether it was tapped once, and waits for a second tap or for the button. */
  waiting = false;

  #match;
  #touching = false;

  constructor(match, board) {
    super();
    this.#match = match;
    const cellOf = ({ target }) => [...board.children].indexOf(target.closest(".cell"));
    const on = (type, act) =>
      board.addEventListener(type, (event) => cellOf(event) >= 0 && act(cellOf(event), event));

    on("pointerdown", (_, { pointerType }) => (this.#touching = pointerType === "touch"));
    on("pointerover", (cell, { pointerType }) => pointerType !== "touch" && this.#point(cell));
    on("focusin", (cell, { target }) => target.matches(":focus-visible") && this.#point(cell));
    on("click", (cell) => this.#tap(cell, board.children[cell].offsetWidth));
    on("keydown", (cell, event) => {
      this.#touching = false;
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      board.children[neighbour(match.game, cell, ARROWS[event.key])].focus();
    });
    board.addEventListener("pointerleave", () => this.waiting || this.#point(null));
    // A click moves the focus too, but the pointer still aims.
    on("focusout", (cell, { target }) => {
      if (cell === this.cell && !this.waiting && !target.matches(":hover")) this.#point(null);
    });
    onClick("confirm", () => this.#play(this.cell));
    // A column's number is also its key.
    byId("column-names").addEventListener("click", ({ target }) => {
      if (target.ariaKeyShortcuts) this.#play(target.ariaKeyShortcuts - 1);
    });
  }

  /** The move that the aimed cell makes, if a person may make it now. */
  get move() {
    return this.#match.humanToMove ? (this.#match.position.plays[this.cell] ?? null) : null;
  }

  /** A first tap is for one position only. */
  forgetTap() {
    if (this.waiting) Object.assign(this, { cell: null, waiting: false });
  }

  #tap(cell, pixels) {
    const again = this.waiting && this.#match.position.plays[cell] === this.move;
    if (again || !this.#touching || pixels >= FINGER_PIXELS) this.#play(cell);
    else if (this.#match.humanToMove) this.#point(cell, true);
  }

  #play(cell) {
    if (this.waiting) this.#point(null);
    this.#match.play(cell);
  }

  #point(cell, waiting = false) {
    Object.assign(this, { cell, waiting });
    this.dispatchEvent(new Event("change"));
  }
}

function neighbour({ rows, columns }, cell, [down, across]) {
  const within = (index, { length }) => Math.max(0, Math.min(index, length - 1));
  const row = within(Math.floor(cell / columns.length) + down, rows);
  return row * columns.length + within((cell % columns.length) + across, columns);
}
