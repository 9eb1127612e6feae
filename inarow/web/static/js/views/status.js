// What is happening, in words, and the buttons under the board.

import { byId, enable, onClick, setText } from "../dom.js";
import { nameOfMove, otherRules, training } from "../wording.js";

const SEARCHES = { hint: "Looking for a hint", audit: "Looking for a way to beat it" };

export function statusView(match) {
  onClick("new-game", () => match.start());
  onClick("undo", () => match.undo());
  onClick("hint", () => match.askForHint());
  onClick("pause", () => match.togglePause());
  onClick("copy-link", () => copyLink(match));
  onClick("try-line", () => match.tryLine());

  return () => {
    const { game, position, thinking, paused, learners } = match;
    const notes = match.notes.all.filter(({ topic }) => !["error", "audit"].includes(topic));
    const texts = notes.map(({ text }) => text);
    if (notes.some(({ guess }) => guess)) texts.push(game.advice);
    byId("status").dataset.seat = position.result ?? position.seat;
    headline(match).forEach((text, part) => setText(byId("status").children[part], text));
    setText(byId("spoken-move"), lastMove(match));
    setLines("note", [...texts, ...learners.map((learner) => otherRules(learner, game))]);
    setLines("error", [match.notes.get("error")?.text]);
    setLines(
      "labels",
      learners.map(({ run }) => `${run.name}. ${training(run)}`),
    );
    setText(byId("guide"), guidance(match));
    byId("try-line").hidden = !match.guide || game.moves.length <= match.guide.from + 1;
    byId("thinking").hidden = !thinking;
    byId("depth").textContent = thinking?.depth ? `depth ${thinking.depth}` : "";
    byId("pause").hidden = match.humans.length > 0 && !paused;
    byId("pause").textContent = paused ? "Resume" : "Pause";
    enable("undo", match.undoPly >= 0);
    enable("hint", !position.result && !thinking && !match.variation);
  };
}

const setLines = (id, lines) => setText(byId(id), [...new Set(lines.filter(Boolean))].join("\n"));

/** A name, which may be cut short, and the rest, which may not. */
function headline(match) {
  const { position, thinking } = match;
  if (thinking && thinking.about in SEARCHES) return [SEARCHES[thinking.about], ""];
  if (match.variation) return ["", "The best line, not the game"];
  if (position.result === "tie") return ["", "It’s a tie"];
  const name = match.nameOf(position.result ?? position.seat);
  if (position.result) return [name, name === "You" ? " win" : " wins"];
  if (thinking) return [name, " is thinking"];
  return name === "You" ? ["", "Your move"] : [name, " to move"];
}

function lastMove({ game, position: { marks, last_move: cell } }) {
  return cell === null ? "" : `${game.seats[marks[cell]]} played ${nameOfMove(game, cell)}.`;
}

function guidance({ game, guide, position, variation }) {
  if (!guide || position.result || variation) return "";
  if (guide.strayed) return "This game has left the line that was found. Undo leads back to it.";
  if (guide.move === null) return "You are on the line that was found.";
  const ending = guide.result === "tie" ? "tie" : "win";
  const left = `${guide.movesLeft} more move${guide.movesLeft === 1 ? "" : "s"}`;
  return `Play ${nameOfMove(game, guide.move)} next, to ${ending} in ${left} of yours.`;
}

async function copyLink(match) {
  try {
    await navigator.clipboard.writeText(location.href);
    match.notify("Copied a link that restores this game.");
  } catch {
    // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
    match.notify(`This link restores the game: ${location.href}`);
  }
}
