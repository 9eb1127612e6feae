// The picker for runs and their checkpoints, and what an audit finds of the picked one.

import { byId, enable, offer, onChoice, onClick, setText, showBoard } from "../dom.js";
import { otherSeat } from "../match.js";

export function learnersView(match, analysis) {
  const { roster } = match;
  byId("no-runs").hidden = roster.runs.length > 0;
  byId("learners").hidden = roster.runs.length === 0;
  byId("left-out").hidden = roster.leftOut.length === 0;
  byId("left-out").textContent = `Could not be read: ${roster.leftOut.join(", ")}.`;
  if (roster.runs.length === 0) return () => {};

  const bestOf = (run) => run.checkpoints[0].id;
  const runs = roster.runs.map((run) => ({ id: bestOf(run), label: labelOf(run) }));

  for (const id of ["run", "checkpoint"]) onChoice(byId(id), (chosen) => match.pick(chosen));
  onClick("beat", () => match.showHowToBeat(false));
  onClick("beat-here", () => match.showHowToBeat(true));
  onClick("challenge", () => {
    const setup = match.facingPicked(otherSeat(match.humans[0] ?? "x"));
    match.start({ game: roster.find(match.picked).run.game, ...setup }, showBoard);
  });
  match.addEventListener("replay", () => {
    analysis.setEnabled(true);
    showBoard();
  });

  return () => {
    const { picked, game, position, thinking, notes } = match;
    const { run } = roster.find(picked);
    offer(byId("run"), runs, bestOf(run));
    offer(byId("checkpoint"), run.checkpoints, picked);
    const auditing = thinking?.about === "audit" && "Looking for a way to beat it…";
    const { text = "", summary = "" } = auditing ? { text: auditing } : (notes.get("audit") ?? {});
    setText(byId("audit"), text);
    setText(byId("audit-summary"), summary);
    byId("audit-details").hidden = !summary;
    enable("beat-here", roster.fits(picked, game) && !position.result);
  };
}

const labelOf = ({ name, title }) => (name.includes(title) ? name : `${name} (${title})`);
