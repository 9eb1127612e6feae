// The two seats, each with its name, player and wins.

import { byId, copyOf, offer, onChoice, onClick, setText } from "../dom.js";
import { SEATS } from "../match.js";

export function seatsView(match) {
  const views = SEATS.map((seat) => seatView(seat, match));
  onClick("swap", () => match.swapSeats());

  return () => {
    for (const draw of views) draw();
    byId("ties").textContent = match.score.tie;
  };
}

function seatView(seat, match) {
  const card = copyOf("seat");
  const [name, player, wins] = card.querySelectorAll("input, select, .wins");
  card.prepend(copyOf("mark"));
  card.dataset.seat = card.style.gridArea = seat;
  name.addEventListener("input", () => match.rename(seat, name.value));
  onChoice(player, (chosen) => match.choose(seat, chosen));
  byId("seats")[seat === "x" ? "prepend" : "append"](card);

  return () => {
    const { game, position, players, roster } = match;
    offer(player, roster.choices(game, [players[seat], match.picked]), players[seat]);
    if (name.value.trim() !== match.names[seat]) name.value = match.names[seat];
    name.placeholder = match.defaultNameOf(seat);
    // A field cannot wrap its text, so what shows is a copy that can.
    setText(name.nextElementSibling, match.nameOf(seat));
    const { label, run, variety } = roster.find(players[seat]);
    setText(player.nextElementSibling, match.nameOf(seat) === run?.name ? variety : label);
    wins.textContent = match.score[seat];
    name.ariaLabel = `Name of ${game.seats[seat]}`;
    player.ariaLabel = `Who plays ${game.seats[seat]}`;
    wins.ariaLabel = `Wins for ${game.seats[seat]}: ${match.score[seat]}`;
    card.classList.toggle("to-move", !position.result && position.seat === seat);
  };
}
