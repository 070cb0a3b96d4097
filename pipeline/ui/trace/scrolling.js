// Keeps a live run's newest step in view, shows an ended one from its top, and leads from the waterfall to a step.
function (turn, steps, isLive) {
  const trace = document.querySelector(".st-key-trace");
  const pane = trace.closest(".st-key-trace_pane");
  const showing = `${turn} ${isLive}`;
  if (pane && (isLive || pane.dataset.showing != showing)) {
    requestAnimationFrame(() => pane.scrollTo({ top: isLive ? pane.scrollHeight : 0 }));
    pane.dataset.showing = showing;
  }
  trace.onclick = (event) => {
    const row = event.target.closest(".t-row");
    const step = row && document.getElementById(row.value);
    step?.focus({ preventScroll: true });
    step?.scrollIntoView({ behavior: "smooth" });
  };
}
