// The review of the whole game: a graph of its value, and the best line for the move that is shown.

import { byId, element, onClick, setText } from "../dom.js";
import { nameOfMove } from "../wording.js";

const [WIDTH, HEIGHT] = [300, 72];

export function reviewView(match, analysis) {
  const [graph, line] = [byId("graph"), byId("line")];
  let drawn = null;

  graph.addEventListener("click", ({ clientX }) => {
    const { left, width } = graph.querySelector(".halves").getBoundingClientRect();
    match.show(Math.round(((clientX - left) / width) * match.game.moves.length));
  });
  onClick("leave-line", () => match.show(match.shown));

  return () => {
    if (!analysis.enabled) return; // all of it is hidden then
    const { game, shown, variation } = match;
    const { review } = analysis;
    const moves = review.of(game);
    byId("review").hidden = game.moves.length === 0;
    drawGraph(graph, match, analysis, moves);
    setText(byId("above"), `${game.seats.x} wins`);
    setText(byId("below"), `${game.seats.o} wins`);
    setText(byId("review-progress"), review.error ?? progress(game, moves));
    setText(byId("review-legend"), legend(moves));

    const move = moves[shown - 1];
    byId("best").hidden = !move;
    if (!move) return;
    setText(byId("best-title"), titleOfLine(match, move));
    if (move !== drawn)
      line.replaceChildren(...move.line.map((_, step) => stepOf(match, move, step)));
    drawn = move;
    [...line.children].forEach(
      (button, step) => (button.ariaCurrent = variation?.shown === shown + step),
    );
    byId("leave-line").hidden = !variation;
  };
}

/** The `sign` and the `words` for the move at `ply`; empty if nothing is known against it. */
export function mistakeAt(ply, match, { enabled, review }) {
  const { game } = match;
  const { move, mistake, certain, reason } = (enabled && review.at(game, ply)) || {};
  if (!mistake) return { sign: "", words: "" };
  const name = nameOfMove(game, move).replace("column", "Column");
  if (match.isOwnMoveOfLine(ply)) {
    const why = `Best play ${certain ? "would" : "may"} punish it, but this player goes wrong against it.`;
    return { sign: "!?", words: `${name} is a trap: ${reason}. ${why}` };
  }
  const words = `${name} was ${certain ? "" : "probably "}a mistake: ${reason}.`;
  return { sign: certain ? "?" : "?!", words };
}

function progress(game, moves) {
  if (moves.length < game.moves.length)
    return `Reviewing move ${moves.length + 1} of ${game.moves.length}…`;
  const mistakes = moves.filter(({ mistake }) => mistake).length;
  return `${mistakes || "No"} mistake${mistakes === 1 ? "" : "s"} found.`;
}

function legend(moves) {
  if (moves.every(({ certain }) => certain)) return "";
  return `The graph’s dashes, and mistakes with ?!, are estimates by ${moves[0].estimator}`;
}

function titleOfLine({ game, shown }, { move, best, value_certain }) {
  const title = value_certain ? "Best line" : "Estimated line";
  return `${title} ${best === move ? "from" : "in place of"} move ${shown}, ${nameOfMove(game, move)}`;
}

function stepOf(match, { line }, step) {
  const { game, shown } = match;
  const onclick = () => {
    match.showVariation(line, step);
    byId("board").scrollIntoView({ block: "nearest" });
  };
  const button = element("button", { className: "quiet", onclick }, game.move_names[line[step]]);
  button.dataset.seat = "xo"[(shown - 1 + step) % 2];
  button.ariaLabel = `Best line, move ${shown + step}, ${nameOfMove(game, line[step])}`;
  return button;
}

/** A point for each position, with the first player's value upwards. */
function drawGraph(graph, match, analysis, moves) {
  const xOf = (ply) => (WIDTH * ply) / (match.game.moves.length || 1);
  const pointAt = (ply, value, certain) => ({
    ply,
    x: xOf(ply),
    y: (HEIGHT * (1 - value)) / 2,
    certain,
  });
  const points = moves
    .flatMap((move, ply) => {
      const sign = ply % 2 ? -1 : 1;
      const before = move.value !== null && pointAt(ply, sign * move.value, move.value_certain);
      const after = move.after !== null && pointAt(ply + 1, sign * move.after, move.after_certain);
      return ply === moves.length - 1 ? [before, after] : [before];
    })
    .filter(Boolean);
  const path = (certain) =>
    points
      .slice(1)
      .map((to, index) => [points[index], to])
      .filter(([from, to]) => (from.certain && to.certain) === certain)
      .map(([from, to]) => `M${from.x} ${from.y}L${to.x} ${to.y}`)
      .join("");
  graph.querySelector(".certain").setAttribute("d", path(true));
  graph.querySelector(".estimated").setAttribute("d", path(false));
  graph.querySelector(".cursor").setAttribute("d", `M${xOf(match.shown)} 0V${HEIGHT}`);
  const mistakes = points.filter(({ ply }) => moves[ply - 1]?.mistake);
  const dots = mistakes.map((point) =>
    dot(point, moves[point.ply - 1], mistakeAt(point.ply - 1, match, analysis)),
  );
  graph.querySelector(".mistakes").replaceChildren(...dots);
}

function dot({ x, y }, { certain }, { words }) {
  const [circle, title] = ["circle", "title"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  circle.setAttribute("cx", x);
  circle.setAttribute("cy", y);
  circle.classList.toggle("probable", !certain);
  title.textContent = words;
  circle.append(title);
  return circle;
}
