// Who plays what, the moves so far and the score. Announces each change with a "change" event,
// and sends "replacing" before it drops a game, some of its moves or a player.

import { describe, search } from "./api.js";
import { Notes } from "./notes.js";
import { DEFAULT_OPPONENT, HUMAN } from "./roster.js";
import { NO_GAMES, scoreOf } from "./score.js";
import { nameOfMove } from "./wording.js";

export const SEATS = ["x", "o"];
export const otherSeat = (seat) => (seat === "x" ? "o" : "x");

// Programs wait this long, so that a person can follow them.
const MOVE_MILLISECONDS = 400;
const REPLAY_MILLISECONDS = 900;

const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const swapped = (bySeat) => ({ ...bySeat, x: bySeat.o, o: bySeat.x });

export class Match extends EventTarget {
  /** The server's description of the game, with its `moves` and a position for every ply. */
  game = null;
  /** The ply on the board, which is behind the latest while the user looks back. */
  shown = 0;
  /** While the board shows another line in place of the move before `shown`: its `{game, shown}`. */
  variation = null;
  players = { x: HUMAN, o: DEFAULT_OPPONENT };
  names = { x: "", o: "" };
  /** What the score follows from, with this game's result. */
  tally = NO_GAMES;
  paused = false;
  /** The id of the checkpoint chosen among the trained players, if there are any. */
  picked = null;
  /** `{about, depth}` during a search. */
  thinking = null;
  notes = new Notes();

  /**
   * The `{game, moves}` to show next, until the server describes it. A new game has a `setup`, and
   * a person's move has the `taps` that follow it too soon to be played yet.
   */
  #wanted = null;
  #work = new AbortController();
  /** How many games have begun, and how many things the user has done: subjects for notes. */
  #games = 0;
  #actions = 0;

  constructor(roster) {
    super();
    this.roster = roster;
  }

  /** The `{game, shown}` that the board draws. */
  get onBoard() {
    return this.variation ?? this;
  }

  get position() {
    return this.onBoard.game.positions[this.onBoard.shown];
  }

  get atLatest() {
    return this.shown === this.game.moves.length;
  }

  get score() {
    return scoreOf(this.tally, this.game);
  }

  get humanToMove() {
    const { result, seat } = this.position;
    return !this.#wanted && !this.variation && !result && this.players[seat] === HUMAN;
  }

  get humans() {
    return SEATS.filter((seat) => this.players[seat] === HUMAN);
  }

  /** The trained players in the game, as the roster lists them. */
  get learners() {
    return SEATS.map((seat) => this.roster.find(this.players[seat])).filter(({ run }) => run);
  }

  /** A position as the server takes it. */
  request(ply) {
    const { game, shown } = ply === undefined ? this.onBoard : { game: this.game, shown: ply };
    return { game: game.name, moves: game.moves.slice(0, shown) };
  }

  nameOf(seat) {
    return this.names[seat] || this.defaultNameOf(seat);
  }

  defaultNameOf(seat) {
    const [own, other] = [seat, otherSeat(seat)].map((one) => this.roster.find(this.players[one]));
    if (own.id !== HUMAN) return own.run && own.run !== other?.run ? own.run.name : own.label;
    if (this.humans.length === 1) return "You";
    return `${this.game.look === "marks" ? "Player " : ""}${this.game.seats[seat]}`;
  }

  /** Begins a game, or goes on after `moves`. Nothing changes unless the server accepts it. */
  start({ game = this.#wanted?.game ?? this.game.name, moves = [], ...setup } = {}, task) {
    if (this.guide?.strayed || moves.length < this.guide?.from) this.notes.drop("audit");
    this.#wanted = { game, moves, setup };
    this.#run(task);
  }

  /** The same, for a game that the server has described already. */
  takeUp(game, setup) {
    this.#wanted = null;
    this.#begin(game, setup);
    this.notes.drop("audit");
    if (setup.audit) this.#noteAudit(setup.audit);
    this.#run();
  }

  /** The setup in which a person faces the picked checkpoint. A name stays with its person. */
  facingPicked(seat) {
    const changingSeats = `${this.humans}` === seat;
    return {
      players: { [seat]: this.picked, [otherSeat(seat)]: HUMAN },
      names: changingSeats ? swapped(this.names) : this.names,
      picked: this.picked,
    };
  }

  /** The end of a finished game goes with its players, or it would be credited to this one. */
  choose(seat, player) {
    const picked = this.roster.find(player).run && player;
    if (this.game.positions.at(-1).result) {
      const { moves } = this.request(this.atLatest ? 0 : this.shown);
      return this.start({ moves, players: { [seat]: player }, picked });
    }
    this.dispatchEvent(new Event("replacing"));
    this.#seat(seat, player);
    this.picked = picked ?? this.picked;
    this.#run();
  }

  pick(checkpoint) {
    this.picked = checkpoint;
    if (this.thinking?.about === "audit") this.#run();
    else this.#noteAction();
  }

  rename(seat, name) {
    this.names[seat] = name.trim();
    this.#noteAction();
  }

  swapSeats() {
    const [players, names, earlier] = [this.players, this.names, this.score].map(swapped);
    this.start({ players, names, tally: { earlier, counts: false } });
  }

  /** Plays the move of a person's tap on `cell`. It replaces any moves after the position shown. */
  play(cell) {
    if (this.#wanted?.taps) return void this.#wanted.taps.push(cell);
    const move = this.position.plays[cell];
    if (!this.humanToMove || move === null) return;
    this.paused = false;
    this.#wantMoves(this.shown, move);
    const taps = (this.#wanted.taps = []);
    this.#run(() => taps.forEach((tap) => this.play(tap)));
  }

  /** The ply that Undo returns to: the last at which a person was to move. Or -1. */
  get undoPly() {
    const ply = Math.min(this.shown, this.#wanted?.moves.length ?? Infinity); // after a quick Undo
    if (this.humans.length === 0) return ply - 1;
    const earlier = this.game.positions.slice(0, ply);
    return earlier.findLastIndex(({ seat }) => this.humans.includes(seat));
  }

  undo() {
    if (this.#wanted?.setup || this.undoPly < 0) return;
    this.paused = this.humans.length === 0;
    this.#wantMoves(this.undoPly);
    this.#run();
  }

  /** Looking back pauses two programs. A move that is on its way joins the list, but not the board. */
  show(ply) {
    const look = () => {
      this.shown = Math.max(0, Math.min(ply, this.game.moves.length));
      this.paused ||= this.humans.length === 0 && !this.atLatest;
    };
    look();
    this.#run(look);
  }

  /** A move back or on: along the variation, if the board shows one. */
  step(plies) {
    if (!this.variation) return this.show(this.shown + plies);
    const { game, shown } = this.variation;
    if (shown + plies < this.shown) return this.show(this.shown - 1);
    this.variation.shown = Math.min(shown + plies, game.moves.length);
    this.#announce();
  }

  /** Puts `line` on the board, up to its move `step`, in place of the last move that is shown. */
  showVariation(line, step) {
    const { game, moves } = this.request(this.shown - 1);
    this.#run(async (signal) => {
      const described = await describe({ game, moves: [...moves, ...line] }, signal);
      signal.throwIfAborted();
      this.variation = { game: described, shown: moves.length + 1 + step };
    });
  }

  togglePause() {
    this.paused = !this.paused;
    if (this.paused) this.#run();
    else this.show(Infinity);
  }

  /** Says something until the user's next action, however many moves programs make meanwhile. */
  notify(text, topic = "notice") {
    this.notes.add(topic, { text }, () => this.#actions);
    this.#announce();
  }

  askForHint() {
    this.#run(async (signal) => {
      const next = this.guide?.move ?? null;
      if (next !== null) {
        const text = `Hint: ${nameOfMove(this.game, next)} follows the line that was found.`;
        return this.notes.add("hint", { text, move: next }, () => this.request());
      }
      const { move, guess } = await this.#think("hint", this.request(), signal);
      const worth = guess ? "a guess: time ran out before an exact answer" : "a best move";
      const text = `Hint: ${nameOfMove(this.game, move)} is ${worth}.`;
      this.notes.add("hint", { text, move, guess }, () => this.request());
    });
  }

  /**
   * Audits the picked checkpoint and replays a game that beats it, if one is found. It starts
   * from the empty board of the checkpoint's own game, or else `fromHere`, in one seat.
   */
  showHowToBeat(fromHere) {
    const learner = this.roster.find(this.picked);
    const start = fromHere
      ? { ...this.request(), seat: this.seatOfPicked }
      : { game: learner.run.game, moves: [] };
    this.#run(async (signal) => {
      const request = { ...start, player: learner.id };
      const { seat, line, answer, summary } = await this.#think("audit", request, signal);
      const said = { text: answer, summary: `${learner.fullLabel}. ${summary}` };
      if (!line)
        return this.notes.add("audit", said, () => [this.picked, fromHere && this.request()]);
      const from = start.moves.length;
      this.start(
        { game: start.game, moves: line, ...this.facingPicked(seat), shown: from },
        (signal) => {
          const { result } = this.game.positions.at(-1);
          this.#noteAudit({ ...said, line, from, result });
          return this.#replay(signal);
        },
      );
    });
  }

  #noteAudit(note) {
    this.notes.add("audit", note, () => [this.picked, this.game.name, this.players]);
  }

  /** For when the picked checkpoint has been replaced. */
  forgetAudit() {
    this.notes.drop("audit");
    this.#announce();
  }

  /** Whether the move at `ply` is one that the audit's line gives the person. */
  isOwnMoveOfLine(ply) {
    const { line, from } = this.notes.get("audit") ?? {};
    const isOnLine = `${line?.slice(0, ply + 1)}` === `${this.request(ply + 1).moves}`;
    return isOnLine && ply >= from && this.players[this.game.positions[ply].seat] === HUMAN;
  }

  /**
   * How the board stands to the line that an audit found, if any: whether the game has `strayed`
   * from it, and otherwise the person's next `move`. The line begins at ply `from`.
   */
  get guide() {
    const { line, from, result } = this.notes.get("audit") ?? {};
    if (!line) return null;
    const strayed = this.request(this.shown).moves.some((move, ply) => move !== line[ply]);
    const move = !strayed && this.shown >= from && this.humanToMove ? line[this.shown] : null;
    return { from, result, strayed, move, movesLeft: Math.ceil((line.length - this.shown) / 2) };
  }

  /** Goes back to where the audit's line begins, for the person to play it. */
  tryLine() {
    const { line, from } = this.notes.get("audit");
    this.paused = false;
    this.#wanted = { game: this.game.name, moves: line.slice(0, from) };
    this.#run();
  }

  /** The seat in which the picked checkpoint plays, or else the one that has just moved. */
  get seatOfPicked() {
    const { seat } = this.position;
    const waiting = otherSeat(seat);
    return [waiting, seat].find((seat) => this.players[seat] === this.picked) ?? waiting;
  }

  async #replay(signal) {
    this.dispatchEvent(new Event("replay"));
    for (; !this.atLatest; this.shown++) {
      this.#announce();
      await sleep(REPLAY_MILLISECONDS);
      signal.throwIfAborted();
    }
  }

  /**
   * Every action ends here. It abandons the work of the action before it, so that a late reply
   * cannot reach the wrong board, and does `task` before any program may move.
   */
  async #run(task) {
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    this.thinking = this.variation = null;
    this.#actions++;
    try {
      if (this.#wanted) await this.#describeWanted(signal);
      await task?.(signal);
      while (this.#programToMove && !signal.aborted) await this.#moveForProgram(signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#wanted = this.thinking = null;
      this.paused ||= this.#programToMove;
      this.notify(error.message, "error");
    }
    this.#announce();
  }

  get #programToMove() {
    const goesOn = this.atLatest && !this.paused && !this.variation && !this.position.result;
    return goesOn && !this.humanToMove;
  }

  async #moveForProgram(signal) {
    const { seat } = this.position;
    const request = { ...this.request(), player: this.players[seat] };
    const { move, guess } = await this.#think("move", request, signal, MOVE_MILLISECONDS);
    this.#wantMoves(this.shown, move);
    await this.#describeWanted(signal);
    if (!guess) return;
    const ply = this.shown;
    const text = `Move ${ply}, ${nameOfMove(this.game, move)}, was a guess: time ran out.`;
    this.notes.add(`guess-${seat}`, { text, guess }, () => [this.#games, this.shown >= ply]);
  }

  async #think(about, request, signal, leastMilliseconds = 0) {
    const showDepth = ({ depth }) => {
      this.thinking = { about, depth };
      this.#announce();
    };
    showDepth({ depth: 0 });
    const searching = search(about, request, signal, showDepth);
    const [answer] = await Promise.all([searching, sleep(leastMilliseconds)]);
    signal.throwIfAborted();
    this.thinking = null;
    return answer;
  }

  #wantMoves(plies, ...next) {
    const { game, moves } = this.request(plies);
    this.#wanted = { game, moves: [...moves, ...next] };
  }

  async #describeWanted(signal) {
    const { game: name, moves, setup } = this.#wanted;
    const game = await describe({ game: name, moves }, signal);
    signal.throwIfAborted();
    this.#wanted = null;
    if (setup?.players || !continues(game, this.game)) this.dispatchEvent(new Event("replacing"));
    if (setup) return this.#begin(game, setup);
    this.game = game;
    this.shown = game.moves.length;
    this.tally = { ...this.tally, counts: true };
  }

  /** The score stays, unless a player changes. A game that arrives finished adds nothing to it. */
  #begin(game, { players, names, tally, picked, shown = game.moves.length, paused = false }) {
    const resized = game.size !== this.game?.size;
    this.tally = { earlier: this.score, counts: false };
    this.game = game;
    this.#games++;
    for (const seat of SEATS) this.#seat(seat, players?.[seat] ?? this.players[seat]);
    this.tally = tally ?? this.tally;
    for (const seat of SEATS) this.#replaceMisfit(seat);
    Object.assign(this.names, names);
    Object.assign(this, { shown, paused });
    if (this.roster.find(picked)?.run) this.picked = picked;
    else if (resized || picked !== undefined) this.#pickAnother(picked);
  }

  /** A new player begins a new score. */
  #seat(seat, player) {
    if (this.players[seat] === player) return;
    this.players[seat] = player;
    this.tally = NO_GAMES;
    this.paused = false;
  }

  #replaceMisfit(seat) {
    if (this.roster.fits(this.players[seat], this.game)) return;
    const { label, run } = this.roster.find(this.players[seat]) ?? {};
    const reason = run ? `${label} cannot play ${this.game.title}` : "That player is not here";
    this.#seat(seat, this.roster.standIn(this.players[seat], this.game));
    const text = `${reason}, so ${this.defaultNameOf(seat)} takes its seat.`;
    this.notes.add(`seat-${seat}`, { text }, () => [this.#games, this.players[seat]]);
  }

  #pickAnother(missing) {
    const learner = this.learners[0] ?? this.roster.learnerFor(this.game, this.picked);
    this.picked = learner?.id ?? null;
    if (!missing) return;
    const text = "The checkpoint that the link picks is not here.";
    this.notes.add("picked", { text }, () => [this.#games, this.picked]);
  }

  #noteAction() {
    this.#actions++;
    this.#announce();
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

/** Whether `game` is `earlier`, or that and one more move. */
function continues(game, earlier) {
  const soFar = [game.moves, game.moves.slice(0, -1)].map(String);
  return game.name === earlier.name && soFar.includes(`${earlier.moves}`);
}
