// Apart from main.js, so that it can report any failure to load the rest.

const loading = document.getElementById("loading");

import("./main.js").then(
  () => loading.remove(),
  (error) => (loading.textContent = `The page did not load. ${error.message} Reload to try again.`),
);
