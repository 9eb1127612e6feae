// The colour scheme and dark mode. Both are remembered; until then the system decides on dark.

import { byId } from "../dom.js";

export function setUpAppearance() {
  const { scheme, dark } = byId("appearance").elements;
  const system = matchMedia("(prefers-color-scheme: dark)");

  function apply() {
    scheme.value = localStorage.getItem("scheme") ?? "reef";
    const mode = localStorage.getItem("mode") ?? (system.matches ? "dark" : "light");
    dark.checked = mode === "dark";
    Object.assign(document.documentElement.dataset, { scheme: scheme.value, mode });
  }

  byId("appearance").addEventListener("change", ({ target }) => {
    if (target === dark) localStorage.setItem("mode", dark.checked ? "dark" : "light");
    else localStorage.setItem("scheme", scheme.value);
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
