// Who plays what, the moves so far and the score. Announces each change with a "change" event.

import { post, search } from "./api.js";
import { DEFAULT_OPPONENT, HUMAN } from "./roster.js";

export const SEATS = ["x", "o"];
export const otherSeat = (seat) => (seat === "x" ? "o" : "x");

// Programs wait this long, so that a person can follow them.
const MOVE_MILLISECONDS = 400;
const REPLAY_MILLISECONDS = 900;

const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export class Match extends EventTarget {
  /** The server's description of the game, with its `moves` and a position for every ply. */
  game = null;
  /** The ply on the board, which is behind the latest while the user looks back. */
  shown = 0;
  players = { x: HUMAN, o: DEFAULT_OPPONENT };
  names = { x: "", o: "" };
  score = { x: 0, o: 0, tie: 0 };
  paused = false;
  /** `{about, depth}` during a search. */
  thinking = null;
  hint = null;
  note = "";
  error = "";

  /** The `{game, moves, scored}` to show next, until the server has described it. */
  #wanted = null;
  /** This game's entry in the score, which Undo takes out again. */
  #counted = null;
  #work = new AbortController();

  constructor(roster) {
    super();
    this.roster = roster;
  }

  get position() {
    return this.game.positions[this.shown];
  }

  get atLatest() {
    return this.shown === this.game.moves.length;
  }

  get humanToMove() {
    return !this.#wanted && !this.position.result && this.players[this.position.seat] === HUMAN;
  }

  get humans() {
    return SEATS.filter((seat) => this.players[seat] === HUMAN);
  }

  /** A position as the server takes it. */
  request(ply = this.shown) {
    return { game: this.game.name, moves: this.game.moves.slice(0, ply) };
  }

  nameOf(seat) {
    return this.names[seat] || this.defaultNameOf(seat);
  }

  defaultNameOf(seat) {
    if (this.players[seat] !== HUMAN) return this.roster.find(this.players[seat])?.label;
    return this.humans.length === 1 ? "You" : `Player ${seat.toUpperCase()}`;
  }

  /** Begins a game, or takes one up after `moves`. The score stays. */
  start({ game = this.#wanted?.game ?? this.game.name, moves = [], players, names } = {}, task) {
    for (const seat of SEATS) this.#seat(seat, players?.[seat] ?? this.players[seat]);
    Object.assign(this.names, names);
    this.#counted = null;
    this.paused = false;
    this.#wanted = { game, moves, scored: false };
    return this.#run(task);
  }

  /** Sets up a finished game and steps through it from the start. */
  replay(setup, note) {
    this.start(setup, async (signal) => {
      this.note = note;
      for (this.shown = 0; !this.atLatest; this.shown++) {
        this.#announce();
        await sleep(REPLAY_MILLISECONDS);
        signal.throwIfAborted();
      }
    });
  }

  choose(seat, player) {
    this.#seat(seat, player);
    this.#run();
  }

  rename(seat, name) {
    this.names[seat] = name.trim();
    this.#announce();
  }

  swapSeats() {
    for (const pair of [this.players, this.names, this.score]) [pair.x, pair.o] = [pair.o, pair.x];
    this.start();
  }

  /** Plays a person's move. From an earlier position, it replaces the moves that came after. */
  play(cell) {
    if (!this.humanToMove) return;
    this.paused = false;
    this.#wantMoves(this.shown, cell);
    this.#run();
  }

  /** The ply that Undo returns to: the last at which a person was to move. Or -1. */
  get undoPly() {
    if (this.humans.length === 0) return this.shown - 1;
    const earlier = this.game.positions.slice(0, this.shown);
    return earlier.findLastIndex(({ seat }) => this.humans.includes(seat));
  }

  undo() {
    if (this.#wanted || this.undoPly < 0) return;
    this.paused = this.humans.length === 0;
    this.#wantMoves(this.undoPly);
    this.#run();
  }

  show(ply) {
    this.shown = Math.max(0, Math.min(ply, this.game.moves.length));
    this.#run();
  }

  togglePause() {
    this.paused = !this.paused;
    this.show(this.paused ? this.shown : Infinity);
  }

  askForHint() {
    this.#run(async (signal) => {
      const { move, guess } = await this.#think("hint", this.request(), signal);
      const worth = guess ? "a guess: time ran out before an exact answer" : "a best move";
      this.hint = move;
      this.note = `Hint: ${this.game.cells[move]} is ${worth}.`;
    });
  }

  /** Audits a trained player, and replays the line that beats it if there is one. */
  showHowToBeat(player) {
    this.#run(async (signal) => {
      const { seat, line, summary } = await this.#think("audit", { player }, signal);
      this.note = summary;
      if (!line) return;
      const players = { [seat]: player, [otherSeat(seat)]: HUMAN };
      this.replay({ game: this.roster.find(player).run.game, moves: line, players }, summary);
      this.dispatchEvent(new Event("replay"));
    });
  }

  /**
   * Every action ends here. It abandons the work of the action before it, so that a late reply
   * cannot reach the wrong board, and does `task` before any program may move.
   */
  async #run(task) {
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    this.thinking = this.hint = null;
    this.error = "";
    try {
      await this.#describeWanted(signal);
      await task?.(signal);
      while (this.#programToMove && !signal.aborted) await this.#moveForProgram(signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#wanted = this.thinking = null;
      this.error = error.message;
      this.paused = true;
      if (this.game) this.#replaceMisfits();
    }
    this.#announce();
  }

  get #programToMove() {
    return this.atLatest && !this.paused && !this.position.result && !this.humanToMove;
  }

  async #moveForProgram(signal) {
    const { seat } = this.position;
    const request = { ...this.request(), player: this.players[seat] };
    const { move, guess } = await this.#think("move", request, signal, MOVE_MILLISECONDS);
    this.#wantMoves(this.shown, move);
    await this.#describeWanted(signal);
    if (guess)
      this.note = `${this.game.cells[move]} was a guess: ${this.nameOf(seat)} ran out of time.`;
  }

  async #think(about, request, signal, leastMilliseconds = 0) {
    const showDepth = (depth) => {
      this.thinking = { about, depth };
      this.#announce();
    };
    showDepth(0);
    const searching = search(about, request, signal, showDepth);
    const [answer] = await Promise.all([searching, sleep(leastMilliseconds)]);
    signal.throwIfAborted();
    this.thinking = null;
    return answer;
  }

  #wantMoves(plies, ...next) {
    const { game, moves } = this.request(plies);
    this.#wanted = { game, moves: [...moves, ...next], scored: true };
  }

  async #describeWanted(signal) {
    if (!this.#wanted) return;
    const { scored, ...request } = this.#wanted;
    const game = await (await post("game", request, signal)).json();
    signal.throwIfAborted();
    this.#wanted = null;
    this.game = game;
    this.shown = game.moves.length;
    this.note = "";
    this.#replaceMisfits();
    if (scored) this.#count(this.position.result);
  }

  #count(result) {
    if (this.#counted) this.score[this.#counted]--;
    if (result) this.score[result]++;
    this.#counted = result;
  }

  /** A new player begins a new score. */
  #seat(seat, player) {
    if (this.players[seat] === player) return;
    this.players[seat] = player;
    this.names[seat] = "";
    this.score = { x: 0, o: 0, tie: 0 };
    this.#counted = null;
    this.paused = false;
  }

  #replaceMisfits() {
    for (const seat of SEATS) {
      if (this.roster.fits(this.players[seat], this.game.size)) continue;
      const { label, run } = this.roster.find(this.players[seat]) ?? {};
      const reason = run ? `${label} plays only ${run.size}` : "That player is not here";
      this.#seat(seat, this.roster.standIn(this.players[seat], this.game.size));
      this.note = `${reason}, so ${this.nameOf(seat)} takes its seat.`;
    }
  }

  #announce() {
    if (this.game) this.dispatchEvent(new Event("change"));
  }
}
