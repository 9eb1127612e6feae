// The score is never counted up or down: it follows from a tally and the game on the board.

/** A tally has the score of `earlier` games, and whether this one `counts`: was it played here? */
export const NO_GAMES = { earlier: { x: 0, o: 0, tie: 0 }, counts: false };

export function scoreOf({ earlier, counts }, game) {
  const result = counts && game.positions.at(-1).result;
  return result ? { ...earlier, [result]: earlier[result] + 1 } : earlier;
}
