// Opening a saved game or pasted moves, and saving the game on the board.

import { ask } from "../api.js";
import { byId, element, onClick, setText, showBoard } from "../dom.js";
import { HUMAN } from "../roster.js";

const MAX_BYTES = 100_000;

export function filesView(match) {
  const [typed, chooser] = [byId("typed-moves"), byId("file")];
  let drawn = null;
  /** What the field last got from the page. Anything else is the user's, and stays. */
  let written = "";

  onClick("open-text", () =>
    explainFailure(async () => {
      await open(new Blob([typed.value]));
      written = typed.value;
    }),
  );
  onClick("choose-file", () => chooser.click());
  chooser.addEventListener("change", async () => {
    await explainFailure(() => open(chooser.files[0]));
    chooser.value = ""; // so that the same file can be chosen again
  });

  /** Two people take the seats, unless these are the moves that the players here have made. */
  async function open(file) {
    if (file.size > MAX_BYTES)
      throw new Error(`The page opens at most ${MAX_BYTES.toLocaleString("en")} bytes.`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const request = { game: match.game.name, content, file: file.name };
    const { games, ...record } = await ask("open", request);
    const isHere = record.game === match.game.name && `${record.moves}` === `${match.game.moves}`;
    const people = { players: { x: HUMAN, o: HUMAN }, names: { x: "", o: "" } };
    match.start(
      { ...record, ...(isHere ? { tally: match.tally, paused: match.paused } : people) },
      () => {
        if (games > 1) match.notify(`This is the first of ${games} games in the file.`);
        requestAnimationFrame(showBoard);
      },
    );
  }

  async function save(ending) {
    const download = `${match.game.name}${ending}`;
    const { text } = await ask("save", { ...match.request(Infinity), ending });
    element("a", { download, href: `data:,${encodeURIComponent(text)}` }).click();
  }

  function saveButton(ending) {
    return element(
      "button",
      { onclick: () => explainFailure(() => save(ending)) },
      `Save ${ending}`,
    );
  }

  return () => {
    const { game } = match;
    if (game.fingerprint !== drawn?.fingerprint)
      byId("save").replaceChildren(...game.endings.map(saveButton));
    if (game !== drawn && document.activeElement !== typed && [written, ""].includes(typed.value))
      typed.value = written = game.moves.map((move) => game.move_names[move]).join(" ");
    if (game.name !== drawn?.name) setText(byId("file-error"), "");
    drawn = game;
  };
}

async function explainFailure(work) {
  setText(byId("file-error"), "");
  await work().catch((error) => setText(byId("file-error"), error.message));
}
