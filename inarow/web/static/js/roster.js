// The players that the server offers.

export const HUMAN = "human";
export const DEFAULT_OPPONENT = "minimax:medium";

export class Roster {
  /** `players` need no training. Each of `runs` has checkpoints, its best first. */
  constructor({ players, runs, left_out }) {
    this.runs = runs;
    this.leftOut = left_out;
    this.builtIn = [{ id: HUMAN, label: "Human" }, ...players];
    this.learners = runs.flatMap((run) =>
      run.checkpoints.map(({ id, label }, index) => ({
        id,
        label: index === 0 ? run.name : `${run.name}, ${label}`,
        fullLabel: run.checkpoints.length === 1 ? run.name : `${run.name} (${label})`,
        best: index === 0,
        run,
      })),
    );
  }

  find(id) {
    return [...this.builtIn, ...this.learners].find((player) => player.id === id);
  }

  /** Whether the player can sit at a board of this size. */
  fits(id, size) {
    const player = this.find(id);
    return player !== undefined && (!player.run || player.run.size === size);
  }

  /** Who replaces a player that does not fit this size. */
  standIn(id, size) {
    const pretrained = (id) => id.startsWith("pretrained:");
    const sibling = this.learners.find(({ id }) => pretrained(id) && this.fits(id, size));
    return pretrained(id) && sibling ? sibling.id : DEFAULT_OPPONENT;
  }

  /** The learner that suits `game` best, and among equals the one with the id `preferred`. */
  learnerFor(game, preferred) {
    const all = [this.find(preferred) ?? [], this.learners].flat();
    return (
      all.find(({ run }) => run.fingerprint === game.fingerprint) ??
      all.find(({ run }) => run.size === game.size) ??
      all[0]
    );
  }

  /** Who can take a seat: each run's best checkpoint, and those in `also`. */
  choices(size, also) {
    const offered = ({ id, best }) => this.fits(id, size) && (best || also.includes(id));
    return [...this.builtIn, ...this.learners.filter(offered)];
  }
}
