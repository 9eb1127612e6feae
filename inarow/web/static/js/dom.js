// Small helpers for the document. Text always goes in as text, never as HTML.

export const byId = (id) => document.getElementById(id);

/** A new copy of the element in `<template id="NAME-template">`. */
export const copyOf = (name) => byId(`${name}-template`).content.firstElementChild.cloneNode(true);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** On a phone, the board is far above the controls that change it. */
export const showBoard = () => byId("play-area").scrollIntoView({ block: "nearest" });

/** Leaves unchanged text alone, so that a screen reader does not announce it again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function onClick(id, action) {
  const button = byId(id);
  button.addEventListener("click", () => {
    if (button.ariaDisabled !== "true") action();
  });
}

/** A list that was used by pointer gives the keys back to the game. */
export function onChoice(select, action) {
  let byPointer = false;
  select.addEventListener("pointerdown", () => (byPointer = true));
  select.addEventListener("blur", () => (byPointer = false));
  select.addEventListener("change", () => {
    if (byPointer) select.blur();
    action(select.value);
  });
}

export function enable(id, enabled) {
  byId(id).ariaDisabled = !enabled;
}

/** Offers `choices`, each `{id, label}`. An unchanged list is kept, as it may be open. */
export function offer(select, choices, chosen) {
  const ids = JSON.stringify(choices.map(({ id }) => id));
  if (select.dataset.ids === ids && select.value === chosen) return;
  select.dataset.ids = ids;
  select.replaceChildren(...choices.map(({ id, label }) => new Option(label, id)));
  select.value = chosen;
}
