// The move list, and the analysis in words.

import { byId, copyOf, enable, onClick, setText } from "../dom.js";
import { otherSeat } from "../match.js";
import { nameOfMove, otherRules, signed } from "../wording.js";
import { mistakeAt } from "./review.js";

const MEANINGS = {
  value: "own values, where −1 is a loss and +1 a win",
  probability: "own weights",
};

export function movesView(match, analysis) {
  const list = byId("moves");
  let scrolledTo = null;

  byId("analyse").addEventListener("change", ({ target }) => analysis.setEnabled(target.checked));
  onClick("to-start", () => match.show(0));
  onClick("back", () => match.step(-1));
  onClick("forward", () => match.step(1));
  onClick("to-end", () => match.show(Infinity));

  return () => {
    const { game, shown } = match;
    while (list.children.length > game.moves.length) list.lastElementChild.remove();
    while (list.children.length < game.moves.length)
      list.append(newEntry(list.children.length, match));
    list
      .querySelectorAll("button")
      .forEach((button, ply) => showMove(button, ply, match, analysis));
    if (scrolledTo !== shown) {
      list.scrollTop = (list.children[shown - 1]?.offsetTop ?? 0) - list.clientHeight / 3;
      scrolledTo = shown;
    }
    for (const id of ["to-start", "back"]) enable(id, shown > 0);
    enable("forward", match.onBoard.shown < match.onBoard.game.moves.length);
    enable("to-end", !match.atLatest || Boolean(match.variation));
    byId("analyse").checked = analysis.enabled;
    byId("findings").hidden = !analysis.enabled;
    setText(byId("verdict"), verdict(match, analysis));
    setText(byId("estimate"), estimate(match, analysis));
    setText(byId("advice"), analysis.solution?.results?.includes("unknown") ? game.advice : "");
    setText(byId("legend"), legend(analysis, game));
  };
}

function newEntry(ply, match) {
  const entry = copyOf("move");
  entry.addEventListener("click", () => match.show(ply + 1));
  return entry;
}

function showMove(button, ply, match, analysis) {
  const { game, shown } = match;
  const [number, name, flag] = button.children;
  const { seat } = game.positions[ply];
  const { sign, words } = mistakeAt(ply, match, analysis);
  number.textContent = ply + 1;
  name.textContent = game.move_names[game.moves[ply]];
  flag.textContent = sign;
  button.dataset.seat = seat;
  button.ariaCurrent = ply + 1 === shown;
  button.title = words;
  const played = `${game.seats[seat]} plays ${nameOfMove(game, game.moves[ply])}`;
  button.ariaLabel = `Move ${ply + 1}, ${played}. ${words}`.trim();
}

function verdict(match, analysis) {
  const { game, position, shown, variation } = match;
  const mistake = variation ? "" : mistakeAt(shown - 1, match, analysis).words;
  return `${mistake} ${outlook(game, position, analysis.solution)}`.trim();
}

function outlook({ seats, exact }, { result, seat }, solution) {
  if (result) return "The game is over. Step back to see how it went.";
  if (!solution) return "Solving…";
  if (solution.error) return solution.error;
  if (solution.value === "unknown")
    return exact ? "Not solved in the time allowed." : "No forced win was found.";
  if (solution.value === "tie") return "Perfect play ends in a tie.";
  const winner = seats[solution.value === "win" ? seat : otherSeat(seat)];
  return exact ? `${winner} wins with perfect play.` : `Certain: ${winner} has a forced win.`;
}

/** The network's opinion, where the solver has none. */
function estimate({ game, position }, analysis) {
  const { learner, preferences } = analysis;
  const value = preferences?.estimate ?? null;
  if (value === null || analysis.solution?.value !== "unknown") return "";
  const opinion = `${learner.label} rates it ${signed(value)} for ${game.seats[position.seat]}`;
  return `Estimate: ${opinion}, where −1 is a loss and +1 a win.`;
}

function legend({ learner, preferences }, game) {
  if (preferences?.error) return preferences.error;
  const certain = game.large && "Certain: ✓ marks the quickest wins found, and × a forced loss.";
  if (!preferences) return certain || "";
  const shown = game.large ? "Estimates: the best few moves have" : "Bars show";
  const scores = `${shown} ${learner.label}’s ${MEANINGS[preferences.kind]}`;
  const choice = game.large ? "its choice is the dark one." : "★ is its choice.";
  return [certain, `${scores}; ${choice}`, otherRules(learner, game)].filter(Boolean).join(" ");
}
