// The picker for runs and their checkpoints.

import { byId, enable, offer, onClick, setText } from "../dom.js";
import { otherSeat } from "../match.js";
import { training } from "../wording.js";

export function learnersView(match, analysis) {
  const { roster } = match;
  byId("no-runs").hidden = roster.runs.length > 0;
  byId("learners").hidden = roster.runs.length === 0;
  byId("left-out").hidden = roster.leftOut.length === 0;
  byId("left-out").textContent = `Could not be read: ${roster.leftOut.join(", ")}.`;
  if (roster.runs.length === 0) return () => {};

  const bestOf = (run) => run.checkpoints[0].id;
  const runs = roster.runs.map((run) => ({ id: bestOf(run), label: labelOf(run) }));

  for (const select of [byId("run"), byId("checkpoint")]) {
    select.addEventListener("change", () => match.pick(select.value));
  }
  onBoardClick("beat", () => match.showHowToBeat(false));
  onBoardClick("beat-here", () => match.showHowToBeat(true));
  onBoardClick("challenge", () => {
    const setup = match.facingPicked(otherSeat(match.humans[0] ?? "x"));
    match.start({ game: roster.find(match.picked).run.game, ...setup });
  });
  match.addEventListener("replay", () => analysis.setEnabled(true));

  return () => {
    const { picked, game, position } = match;
    const { run } = roster.find(picked);
    offer(byId("run"), runs, bestOf(run));
    offer(byId("checkpoint"), run.checkpoints, picked);
    setText(byId("training"), training(run));
    enable("beat-here", roster.fits(picked, game.size) && !position.result);
  };
}

/** For a button whose effect shows on the board, which on a phone is far above it. */
function onBoardClick(id, action) {
  onClick(id, () => {
    action();
    byId("seats").scrollIntoView({ block: "nearest" });
  });
}

const labelOf = ({ name, title }) => (name.includes(title) ? name : `${name} (${title})`);
