// The board: a button for each cell, of which Tab visits one and the arrow keys the rest.

import { byId, copyOf, element } from "../dom.js";
import { nameOfMove, signed } from "../wording.js";
import { Aim } from "./aim.js";

// A large board shows only so many of a learner's moves.
const BEST_MOVES = 5;

/** For each kind of score: its text, and where its bar begins and ends, from 0 to 1. */
const SCALES = {
  probability: (score) => [`${Math.round(100 * score)}%`, 0, score],
  value: (score) => [signed(score), 0.5, (score + 1) / 2],
};

export function boardView(match, analysis) {
  const board = byId("board");
  const aim = new Aim(match, board);
  let cells = [];
  let built = null;
  let drawn = null;

  aim.addEventListener("change", () => showAim(aim, match.game));
  board.addEventListener("focusin", ({ target }) => {
    for (const cell of cells) cell.tabIndex = cell === target ? 0 : -1;
  });

  return () => {
    const { game, position } = match;
    if (built !== `${game.size} ${game.look}`) cells = buildBoard(game);
    built = `${game.size} ${game.look}`;
    if (drawn !== position) aim.forgetTap();
    drawn = position;

    const preferences = worthShowing(analysis.preferences, game);
    const results = resultsWorthShowing(analysis.solution);
    const hinted = match.notes.get("hint")?.move ?? match.guide?.move;
    cells.forEach((button, cell) => {
      const facts = [
        ...showMark(button, cell, match, hinted),
        showResult(button, results?.[cell], game),
        showPreference(button, cell, preferences),
      ];
      button.ariaLabel = [game.cells[cell], ...facts].filter(Boolean).join(", ");
    });
    showAim(aim, game);
  };
}

function buildBoard({ rows, columns, cells: names, look, large }) {
  const cells = names.map((_, cell) => {
    const button = copyOf("cell");
    button.prepend(copyOf("mark"));
    button.style.setProperty("--row", Math.floor(cell / columns.length));
    return button;
  });
  const middle = (rows.length >> 1) * columns.length + (columns.length >> 1);
  cells[look === "marks" ? 0 : middle].tabIndex = 0;
  const table = byId("table");
  table.classList.toggle("large", large);
  table.style.setProperty("--rows", rows.length);
  table.style.setProperty("--columns", columns.length);
  const key = (name) => (look === "discs" ? { ariaKeyShortcuts: name } : {});
  byId("row-names").replaceChildren(...rows.map((name) => element("span", {}, name)));
  byId("column-names").replaceChildren(...columns.map((name) => element("span", key(name), name)));
  byId("board").replaceChildren(...cells);
  rule(rows.length, columns.length);
  return cells;
}

/** The lines that stones lie on, and the points that help to count them. */
function rule(rows, columns) {
  const [lines, points] = byId("ruling").children;
  const each = (length, draw) => Array.from({ length }, (_, n) => draw(n)).join("");
  const across = each(rows, (row) => `M0 ${row}H${columns - 1}`);
  const down = each(columns, (column) => `M${column} 0V${rows - 1}`);
  const corners = [3, rows - 4].flatMap((row) => [3, columns - 4].map((column) => [column, row]));
  const middle = [(columns - 1) / 2, (rows - 1) / 2];
  const marked = [...(Math.min(rows, columns) > 12 ? corners : []), middle];
  const crossings = marked.filter((place) => place.every(Number.isInteger));
  byId("ruling").setAttribute("viewBox", `-0.5 -0.5 ${columns} ${rows}`);
  lines.setAttribute("d", across + down);
  points.setAttribute("d", crossings.map((place) => `M${place}h0`).join(""));
}

/** A preview of the aimed move, with its coordinates picked out. */
function showAim({ move, waiting }, game) {
  const { length } = game.columns;
  const aimed = {
    board: move,
    "column-names": move % length,
    "row-names": Math.floor(move / length),
  };
  for (const [id, index] of Object.entries(aimed)) {
    byId(id).querySelector(".aimed")?.classList.remove("aimed");
    if (move !== null) byId(id).children[index].classList.add("aimed");
  }
  byId("confirm").hidden = !waiting || move === null;
  byId("confirm").textContent = move === null ? "" : `Play ${nameOfMove(game, move)}`;
}

/** Where a few moves win at once, a tick on all that win later would hide them. */
function resultsWorthShowing({ results, quickest } = {}) {
  const isSlow = (result, cell) => result === "win" && quickest.length && !quickest.includes(cell);
  return results?.map((result, cell) => (isSlow(result, cell) ? null : result));
}

function worthShowing(preferences, { large }) {
  if (!large || !preferences?.scores) return preferences;
  const { kind, scores } = preferences;
  const best = [...scores.keys()]
    .filter((cell) => scores[cell] !== null && (kind === "value" || scores[cell] >= 0.01))
    .sort((one, other) => scores[other] - scores[one])
    .slice(0, BEST_MOVES);
  return {
    ...preferences,
    scores: scores.map((score, cell) => (best.includes(cell) ? score : null)),
  };
}

// Each function below draws one layer of a cell, and returns the same in words for screen readers.

function showMark(button, cell, { onBoard, position, humanToMove }, hinted) {
  const { game } = onBoard;
  const mark = position.marks[cell];
  const inLine = position.line.includes(cell);
  const states = [
    ["taken", mark !== null, game.seats[mark]],
    ["free", mark === null, "empty"],
    ["closed", mark === null && position.plays[cell] !== cell, null],
    ["last", cell === position.last_move, "last move"],
    ["in-line", inLine && mark === position.result, "in the winning line"],
    ["in-losing-line", inLine && mark !== position.result, "in the losing line"],
    ["hinted", cell === hinted, "hint"],
  ];
  for (const [name, applies] of states) button.classList.toggle(name, applies);
  button.dataset.seat = mark ?? position.seat;
  button.querySelector(".number").textContent = mark ? game.moves.indexOf(cell) + 1 : "";
  button.ariaDisabled = !humanToMove || position.plays[cell] === null;
  return states.map(([, applies, words]) => applies && words);
}

/** On a large board nearly all results are unknown, and there is room only for a sign. */
function showResult(button, result, { large }) {
  const signs = large ? { win: "✓", tie: "=", loss: "×", unknown: "" } : { unknown: "?" };
  const text = signs[result] ?? result ?? "";
  button.dataset.result = result ?? "";
  button.querySelector(".result").textContent = text;
  return text && `solver: ${result}`;
}

function showPreference(button, cell, preferences) {
  const score = preferences?.scores?.[cell] ?? null;
  const chosen = cell === preferences?.choice;
  const [text, ...ends] = score === null ? ["", 0] : SCALES[preferences.kind](score);
  const bar = button.querySelector(".preference");
  bar.textContent = text;
  bar.style.setProperty("--from", `${100 * Math.min(...ends)}%`);
  bar.style.setProperty("--to", `${100 * Math.max(...ends)}%`);
  button.classList.toggle("chosen", chosen);
  return text && `learner: ${text}${chosen ? ", its choice" : ""}`;
}
