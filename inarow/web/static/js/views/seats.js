// The two seats, each with its name, player and wins.

import { byId, copyOf, offer, onClick } from "../dom.js";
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
  const [name, player, wins] = card.children;
  card.prepend(copyOf("mark"));
  card.dataset.seat = card.style.gridArea = seat;
  name.ariaLabel = `Name of ${seat.toUpperCase()}`;
  player.ariaLabel = `Who plays ${seat.toUpperCase()}`;
  name.addEventListener("input", () => match.rename(seat, name.value));
  player.addEventListener("change", () => match.choose(seat, player.value));
  byId("seats")[seat === "x" ? "prepend" : "append"](card);

  return () => {
    const { game, position, players, roster } = match;
    offer(player, roster.choices(game.size, [players[seat], match.picked]), players[seat]);
    if (name.value.trim() !== match.names[seat]) name.value = match.names[seat];
    name.placeholder = match.defaultNameOf(seat);
    wins.textContent = match.score[seat];
    wins.ariaLabel = `Wins for ${seat.toUpperCase()}: ${match.score[seat]}`;
    card.classList.toggle("to-move", !position.result && position.seat === seat);
  };
}
