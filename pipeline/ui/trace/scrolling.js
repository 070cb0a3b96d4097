// Keeps a live run's newest step in view, opens any other trace at its top, and leads from the waterfall to a step.
function (turn, steps, isLive) {
  const trace = document.querySelector(".st-key-trace");
  const pane = trace.closest(".st-key-trace_pane");
  if (pane && (isLive || pane.dataset.turn != turn)) {
    requestAnimationFrame(() => pane.scrollTo({ top: isLive ? pane.scrollHeight : 0 }));
    pane.dataset.turn = turn;
  }
  trace.onclick = (event) => {
    const row = event.target.closest(".t-row");
    if (row) document.getElementById(row.value).scrollIntoView({ behavior: "smooth" });
  };
}
