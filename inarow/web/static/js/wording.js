// What more than one part of the page says.

/** For a sentence: a bare column number would read as a count. */
export const nameOfMove = ({ look, move_names }, move) =>
  `${look === "discs" ? "column " : ""}${move_names[move]}`;

export const signed = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
}).format;

const listed = (labels) => labels.join(", ") || "none";

/** The labels that go with any result of a run. */
export const training = ({ knowledge, help }) =>
  `Knowledge: ${listed(knowledge)}. Help: ${listed(help)}.`;

/** A warning if the learner was trained on another game than this one, or else nothing. */
export const otherRules = ({ label, run }, game) =>
  run.fingerprint === game.fingerprint ? "" : `${label} was trained on other rules: ${run.title}.`;
