// Joins the parts. Match and Analysis hold the state; each view returns a function that draws it.

import { Analysis } from "./analysis.js";
import { get } from "./api.js";
import { Link } from "./link.js";
import { Match } from "./match.js";
import { Roster } from "./roster.js";
import { setUpAppearance } from "./views/appearance.js";
import { boardView } from "./views/board.js";
import { cardView } from "./views/card.js";
import { filesView } from "./views/files.js";
import { learnersView } from "./views/learners.js";
import { movesView } from "./views/moves.js";
import { reviewView } from "./views/review.js";
import { seatsView } from "./views/seats.js";
import { setupView } from "./views/setup.js";
import { statusView } from "./views/status.js";

setUpAppearance();

const match = new Match(new Roster(await get("players")));
const analysis = new Analysis(match);
const link = new Link(match, analysis);
const views = [
  learnersView,
  cardView,
  setupView,
  seatsView,
  boardView,
  statusView,
  movesView,
  reviewView,
  filesView,
];
const drawings = views.map((view) => view(match, analysis));

function draw() {
  const main = document.querySelector("main");
  main.dataset.look = match.game.look;
  main.hidden = false; // until now there was no game to act on
  for (const drawing of drawings) drawing();
  link.write();
}

/** A letter or a digit presses the control that names it in `aria-keyshortcuts`. */
function pressShortcut(event) {
  const typing = event.target.matches("textarea, .name input");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  // A list would take the key for the first letter of a choice.
  if (event.target.matches("select") && /^\S$/.test(event.key)) event.preventDefault();
  const key = CSS.escape(event.key.toLowerCase());
  document.querySelector(`[aria-keyshortcuts="${key}"]:not([hidden])`)?.click();
}

match.addEventListener("change", draw);
analysis.addEventListener("change", draw);
await link.follow();
addEventListener("keydown", pressShortcut);
