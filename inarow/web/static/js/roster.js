// The players that the server offers.

export const HUMAN = "human";
export const DEFAULT_OPPONENT = "minimax:medium";

export class Roster {
  /** `players` need no training. Each of `runs` has checkpoints, its best first. */
  constructor({ players, runs, left_out }) {
    this.runs = runs;
    this.leftOut = left_out;
    this.builtIn = [{ id: HUMAN, label: "Human" }, ...players];
    this.learners = runs.flatMap(learnersOf);
  }

  find(id) {
    return [...this.builtIn, ...this.learners].find((player) => player.id === id);
  }

  /** Whether the player can sit at this game's board. */
  fits(id, { size, rules }) {
    const player = this.find(id);
    if (!player?.run) return player !== undefined;
    return player.run.size === size || (player.run.any_size && player.run.rules === rules);
  }

  /** Who replaces a player that does not fit this game. */
  standIn(id, game) {
    const siblings = this.learners.filter(({ id }) => isPretrained(id) && this.fits(id, game));
    const sibling = siblings.find(({ run }) => run.rules === game.rules) ?? siblings[0];
    return isPretrained(id) && sibling ? sibling.id : DEFAULT_OPPONENT;
  }

  /** The learner that suits `game` best, and among equals the one with the id `preferred`. */
  learnerFor(game, preferred) {
    const all = [this.find(preferred) ?? [], this.learners].flat();
    return (
      all.find(({ run }) => run.fingerprint === game.fingerprint) ??
      all.find(({ id }) => this.fits(id, game)) ??
      all[0]
    );
  }

  /** Who can take a seat: each run's best checkpoint at each strength, and those in `also`. */
  choices(game, also) {
    const offered = ({ id, best }) => this.fits(id, game) && (best || also.includes(id));
    return [...this.builtIn, ...this.learners.filter(offered)];
  }
}

const isPretrained = (id) => /^(search:\d+:)?pretrained:/.test(id);

/** A learner's `network` is the same without a search. */
function learnersOf(run) {
  const several = run.checkpoints.some(({ searches }, index) => index > 0 && !searches);
  const learners = run.checkpoints.map(({ id, label, searches }, index) => ({
    id,
    label: index === 0 ? run.name : `${run.name}, ${label}`,
    fullLabel: index === 0 && !several ? run.name : `${run.name} (${label})`,
    best: index === 0 || searches,
    variety: label,
    searches,
    run,
  }));
  for (const learner of learners) learner.network = learner.searches ? learners[0] : learner;
  return learners;
}
