// The choice of board and variants.

import { byId, setText } from "../dom.js";

const CONNECT_FOUR = "6x7+gravity";

export function setupView(match) {
  const form = byId("setup");
  let drawn = null;

  form.addEventListener("change", ({ target }) => match.start({ game: chosenGame(target) }));

  function chosenGame(changed) {
    if (changed.value === CONNECT_FOUR) return CONNECT_FOUR;
    // Gravity came with Connect Four, so it goes with it.
    const wasConnectFour = match.game.name === CONNECT_FOUR;
    if (wasConnectFour && changed.name === "size") return changed.value;
    const chosen = new FormData(form);
    // A link or a run may have brought a board that has no button, such as 8x8k5.
    const size = (wasConnectFour ? null : chosen.get("size")) ?? match.game.name.split("+")[0];
    return [size, ...chosen.getAll("variant")].join("+");
  }

  return () => {
    const { game } = match;
    if (drawn === game && !match.notes.get("error")) return;
    drawn = game;
    const parts = [game.name, ...game.name.split("+")];
    for (const input of form.querySelectorAll("input")) input.checked = parts.includes(input.value);
    byId("variants").disabled = game.own_patterns;
    setText(byId("rules"), game.rules);
  };
}
