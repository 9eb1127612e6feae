// What is known of the picked checkpoint: its strength, its labels and the patterns that it found.

import { ask } from "../api.js";
import { byId, copyOf, element, setText } from "../dom.js";
import { training } from "../wording.js";

const EMPTY = { strength: [], labels: [], found: "", shapes: [] };
const NO_LABELS = [
  ["none", "It learned from the grid, the legal moves and its own results alone."],
];
// Training may replace a run's best and last checkpoints at any time.
const REFRESH_MILLISECONDS = 5000;

export function cardView(match, analysis) {
  let drawn = null;
  let shown = null;

  setInterval(() => {
    if (drawn?.includes("run:") && !document.hidden) refresh(drawn);
  }, REFRESH_MILLISECONDS);

  async function refresh(picked) {
    const card = await ask("card", { player: picked }).then(
      (card) => ({ ...card, labels: card.labels.length > 0 ? card.labels : NO_LABELS }),
      (error) => ({ ...EMPTY, found: error.message, failed: true }),
    );
    if (picked !== drawn || JSON.stringify(card) === shown) return;
    if (shown && card.failed) return;
    if (shown) {
      match.forgetAudit();
      analysis.forgetAnswers();
    }
    shown = card.failed ? null : JSON.stringify(card);
    showCard(card);
  }

  return () => {
    const { picked, roster } = match;
    if (picked === drawn) return;
    [drawn, shown] = [picked, null];
    setText(byId("training"), training(roster.find(picked).run));
    showCard(EMPTY);
    refresh(picked);
  };
}

function showCard({ strength, labels, found, shapes }) {
  byId("strength").replaceChildren(...strength.flatMap(figure));
  byId("meanings").replaceChildren(...labels.flatMap(definition));
  setText(byId("found"), found);
  const side = 1 + Math.max(0, ...shapes.flatMap(([cells]) => cells.flat()));
  byId("shapes").replaceChildren(...shapes.map((shape) => picture(shape, side)));
}

const definition = ([term, meaning]) => [element("dt", {}, term), element("dd", {}, meaning)];

const figure = ([what, result, meaning]) => [
  ...definition([what, result]),
  element("dd", { className: "meaning" }, meaning),
];

/** The cells of a shape as dots on a square grid, and how many patterns have that shape. */
function picture([cells, count], side) {
  const item = copyOf("shape");
  const [svg, caption] = item.children;
  const grid = Array.from({ length: side ** 2 }, (_, n) => [Math.floor(n / side), n % side]);
  const dots = (places) => places.map(([row, column]) => `M${column} ${row}h0`).join("");
  svg.setAttribute("viewBox", `-0.5 -0.5 ${side} ${side}`);
  svg.ariaLabel = `Rows and columns ${cells.map(([row, column]) => `${row + 1},${column + 1}`).join(" ")}`;
  [grid, cells].forEach((places, layer) => svg.children[layer].setAttribute("d", dots(places)));
  caption.textContent = `× ${count}`;
  return item;
}
