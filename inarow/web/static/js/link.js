// The page's address always holds the game, so that a copy of it restores the game.

import { SEATS } from "./match.js";
import { DEFAULT_OPPONENT, HUMAN } from "./roster.js";

export function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  return {
    // A "+" that someone typed into the address reads as a space.
    game: link.get("game")?.replaceAll(" ", "+") ?? "3x3",
    moves: link.get("moves")?.split("-").filter(Boolean).map(Number) ?? [],
    players: { x: link.get("x") ?? HUMAN, o: link.get("o") ?? DEFAULT_OPPONENT },
    names: { x: link.get("x-name") ?? "", o: link.get("o-name") ?? "" },
    analysis: link.get("analysis") === "on",
  };
}

export function writeLink(match, analysis) {
  const link = new URLSearchParams({ game: match.game.name, ...match.players });
  for (const seat of SEATS) if (match.names[seat]) link.set(`${seat}-name`, match.names[seat]);
  if (match.game.moves.length) link.set("moves", match.game.moves.join("-"));
  if (analysis.enabled) link.set("analysis", "on");
  if (location.hash !== `#${link}`) history.replaceState(null, "", `#${link}`);
}
