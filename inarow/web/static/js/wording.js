// What more than one view says of a trained player.

const listed = (labels) => labels.join(", ") || "none";

/** The labels that go with any result of a run. */
export const training = ({ knowledge, help }) =>
  `Knowledge: ${listed(knowledge)}. Help: ${listed(help)}.`;

/** A warning if the learner was trained on another game than this one, or else nothing. */
export const otherRules = ({ label, run }, game) =>
  run.fingerprint === game.fingerprint ? "" : `${label} was trained on other rules: ${run.title}.`;
