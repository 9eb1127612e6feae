// The board: a button for each cell, of which Tab visits one and the arrow keys the rest.

import { byId, copyOf, element } from "../dom.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const SIGNED = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

/** For each kind of score: its text, and where its bar begins and ends, from 0 to 1. */
const SCALES = {
  probability: (score) => [`${Math.round(100 * score)}%`, 0, score],
  value: (score) => [SIGNED.format(score), 0.5, (score + 1) / 2],
};

export function boardView(match, analysis) {
  const board = byId("board");
  let cells = [];
  let builtSize = null;

  board.addEventListener("click", (event) => {
    const move = match.position.plays[cells.indexOf(event.target.closest(".cell"))];
    // Under gravity, the second click of a double click would play the other side's move.
    if (Number.isInteger(move) && event.detail < 2) match.play(move);
  });
  board.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    cells[neighbour(match.game, cells.indexOf(event.target), ARROWS[event.key])].focus();
  });
  board.addEventListener("focusin", (event) => {
    for (const cell of cells) cell.tabIndex = cell === event.target ? 0 : -1;
  });

  return () => {
    if (builtSize !== match.game.size) cells = buildBoard(match.game);
    builtSize = match.game.size;
    const { preferences } = analysis;
    const results = analysis.solution()?.results;
    cells.forEach((button, cell) => {
      const facts = [
        ...showMark(button, cell, match),
        showResult(button, results?.[cell]),
        showPreference(button, cell, preferences),
      ];
      button.ariaLabel = [match.game.cells[cell], ...facts].filter(Boolean).join(", ");
    });
  };
}

function neighbour({ rows, columns }, cell, [down, across]) {
  const within = (index, { length }) => Math.max(0, Math.min(index, length - 1));
  const row = within(Math.floor(cell / columns.length) + down, rows);
  return row * columns.length + within((cell % columns.length) + across, columns);
}

function buildBoard(game) {
  const spans = (names) => names.map((textContent) => element("span", { textContent }));
  const cells = game.cells.map(() => copyOf("cell"));
  for (const cell of cells) cell.prepend(copyOf("mark"));
  cells[0].tabIndex = 0;
  byId("table").style.setProperty("--rows", game.rows.length);
  byId("table").style.setProperty("--columns", game.columns.length);
  byId("row-names").replaceChildren(...spans(game.rows));
  byId("column-names").replaceChildren(...spans(game.columns));
  byId("board").replaceChildren(...cells);
  return cells;
}

// Each function below draws one layer of a cell, and returns the same in words for screen readers.

function showMark(button, cell, { position, notes, humanToMove }) {
  const mark = position.marks[cell];
  const states = [
    ["taken", mark !== null, mark?.toUpperCase()],
    ["free", mark === null, "empty"],
    ["closed", mark === null && position.plays[cell] !== cell, null],
    ["last", cell === position.last_move, "last move"],
    ["in-line", position.line.includes(cell), "in the completed line"],
    ["hinted", cell === notes.get("hint")?.move, "hint"],
  ];
  for (const [name, applies] of states) button.classList.toggle(name, applies);
  button.dataset.seat = mark ?? position.seat;
  button.ariaDisabled = !humanToMove || position.plays[cell] === null;
  return states.map(([, applies, words]) => applies && words);
}

function showResult(button, result) {
  button.dataset.result = result ?? "";
  button.querySelector(".result").textContent = result === "unknown" ? "?" : (result ?? "");
  return result && `solver: ${result}`;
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
