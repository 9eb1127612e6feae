// What is happening, in words, and the buttons under the board.

import { byId, enable, onClick, setText } from "../dom.js";

const SEARCHES = { hint: "Looking for a hint", audit: "Looking for a way to beat it" };

export function statusView(match) {
  onClick("new-game", () => match.start());
  onClick("undo", () => match.undo());
  onClick("hint", () => match.askForHint());
  onClick("pause", () => match.togglePause());
  onClick("copy-link", copyLink);

  return () => {
    const { position, thinking, paused } = match;
    byId("status").dataset.seat = position.result ?? position.seat;
    setText(byId("status"), headline(match));
    setText(byId("spoken-move"), lastMove(match));
    setText(byId("note"), match.note || otherRules(match));
    setText(byId("error"), match.error);
    byId("thinking").hidden = !thinking;
    byId("depth").textContent = thinking?.depth ? `depth ${thinking.depth}` : "";
    byId("pause").hidden = match.humans.length > 0 && !paused;
    byId("pause").textContent = paused ? "Resume" : "Pause";
    enable("undo", match.undoPly >= 0);
    enable("hint", !position.result && !thinking);
  };
}

function headline(match) {
  const { position, thinking } = match;
  if (thinking && thinking.about in SEARCHES) return SEARCHES[thinking.about];
  if (position.result === "tie") return "It’s a tie";
  const name = match.nameOf(position.result ?? position.seat);
  if (position.result) return name === "You" ? "You win" : `${name} wins`;
  if (thinking) return `${name} is thinking`;
  return name === "You" ? "Your move" : `${name} to move`;
}

function otherRules({ players, roster, game }) {
  const seated = Object.values(players).map((id) => roster.find(id));
  const stranger = seated.find((player) => player?.run && player.run.game !== game.name);
  return stranger ? `${stranger.label} was trained on other rules: ${stranger.run.title}.` : "";
}

function lastMove({ game, position: { marks, last_move: cell } }) {
  return cell === null ? "" : `${marks[cell].toUpperCase()} played ${game.cells[cell]}.`;
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    setText(byId("note"), "Copied a link that restores this game.");
  } catch {
    // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
    setText(byId("note"), `This link restores the game: ${location.href}`);
  }
}
