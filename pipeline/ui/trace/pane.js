// Whether the trace's pane is open, wide or closed. The browser remembers it, and pane.css does the rest.
{
  const KEY = "glassrag-trace-pane", page = document.documentElement.dataset;
  const set = (size) => localStorage.setItem(KEY, (page.tracePane = size));

  const asked = new URLSearchParams(location.search), size = localStorage.getItem(KEY) ?? "open";
  const isRunAlone = asked.has("turn") && !asked.has("chat"); // nothing else on the page shows it
  page.tracePane = size === "closed" && isRunAlone ? "open" : size;

  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".t-pane");
    if (button) {
      set(button.value);
      [...document.querySelectorAll(".t-pane")].find((each) => each.checkVisibility())?.focus();
    } else if (page.tracePane === "closed" && target.closest('[class*="st-key-open_trace_"]')) set("open");
  }, true);

  // A form, a comparison or a diagnosis would start below the diagram and end out of sight.
  let brought;
  onRedraw(() => {
    const due = find('.st-key-trace [role="tabpanel"] :is(.st-key-rerun_plan, .t-results, .t-loss)');
    if (!due?.checkVisibility() || due === brought) return;
    brought = due;
    find('.st-key-trace [role="tablist"]').scrollIntoView();
  });
}
