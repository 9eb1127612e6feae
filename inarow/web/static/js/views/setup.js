// The choice of board and variants.

import { byId, setText, showBoard } from "../dom.js";

export function setupView(match) {
  const form = byId("setup");
  const gravity = form.querySelector("[value=gravity]");
  let drawn = null;

  form.addEventListener("change", ({ target }) => {
    const chosen = new FormData(form);
    // A link or a run may have brought a board that has no button, such as 8x8k5.
    const size = chosen.get("size") ?? match.game.name.split("+")[0];
    const game = [size, ...chosen.getAll("variant")].join("+");
    match.start({ game }, target.name === "size" ? () => requestAnimationFrame(showBoard) : null);
  });

  return () => {
    const { game } = match;
    if (drawn === game && !match.notes.get("error")) return;
    drawn = game;
    const parts = game.name.split("+");
    for (const input of form.querySelectorAll("input")) input.checked = parts.includes(input.value);
    // Connect Four's gravity is not a choice, so the form does not carry it to another board.
    gravity.disabled = parts[0] === "connect4";
    gravity.checked ||= gravity.disabled;
    byId("variants").disabled = game.own_patterns;
    setText(byId("rules"), game.rules);
  };
}
