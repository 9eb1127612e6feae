// The choice of board and variants.

import { byId, setText } from "../dom.js";

export function setupView(match) {
  const form = byId("setup");
  let drawn = null;

  form.addEventListener("change", () => {
    const chosen = new FormData(form);
    // A link or a run may have brought a size that has no button.
    const size = chosen.get("size") ?? match.game.size;
    match.start({ game: [size, ...chosen.getAll("variant")].join("+") });
  });

  return () => {
    const { game } = match;
    if (drawn === game && !match.error) return;
    drawn = game;
    const parts = game.name.split("+");
    for (const input of form.querySelectorAll("input")) input.checked = parts.includes(input.value);
    setText(byId("rules"), game.rules);
  };
}
