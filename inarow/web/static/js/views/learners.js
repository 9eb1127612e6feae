// The picker for runs and their checkpoints.

import { byId, offer, onClick } from "../dom.js";
import { otherSeat } from "../match.js";
import { HUMAN } from "../roster.js";

export function learnersView(match, analysis) {
  const { roster } = match;
  byId("no-runs").hidden = roster.runs.length > 0;
  byId("learners").hidden = roster.runs.length === 0;
  if (roster.runs.length === 0) return () => {};

  const bestOf = (run) => run.checkpoints[0].id;
  const runs = roster.runs.map((run) => ({ id: bestOf(run), label: labelOf(run) }));
  analysis.picked = runs[0].id;
  let drawnSize = null;

  for (const select of [byId("run"), byId("checkpoint")]) {
    select.addEventListener("change", () => analysis.set({ picked: select.value }));
  }
  onClick("beat", () => {
    match.showHowToBeat(analysis.picked);
    bringBoardIntoView();
  });
  onClick("challenge", () => {
    const seat = match.humans[0] ?? "x";
    const players = { [seat]: HUMAN, [otherSeat(seat)]: analysis.picked };
    match.start({ game: roster.find(analysis.picked).run.game, players });
    bringBoardIntoView();
  });
  match.addEventListener("replay", () => analysis.set({ enabled: true }));

  return () => {
    const { size } = match.game;
    if (drawnSize !== size) {
      drawnSize = size;
      const fitting = analysis.learner ?? runs.find(({ id }) => roster.fits(id, size));
      if (fitting) analysis.set({ picked: fitting.id });
    }
    const { run } = roster.find(analysis.picked);
    offer(byId("run"), runs, bestOf(run));
    offer(byId("checkpoint"), run.checkpoints, analysis.picked);
  };
}

const bringBoardIntoView = () => byId("seats").scrollIntoView({ block: "nearest" });

const labelOf = ({ name, title }) => (name.includes(title) ? name : `${name} (${title})`);
