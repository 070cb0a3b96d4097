// The diagram's folds and clicks. They outlive a redraw, since a live run replaces the diagram at every step.
{
  const all = (selector) => document.querySelectorAll(selector);
  const opened = new Set();
  let wanted;

  const mark = () => {
    for (const each of all(".t-opener")) each.ariaExpanded = opened.has(each.value);
    const head = find(".st-key-node_card [data-shown]"), shown = head?.dataset.shown;
    for (const each of all(".t-node")) each.ariaPressed = each.value === shown;
    if (shown && shown === wanted) {
      wanted = undefined;
      head.scrollIntoView({ block: "nearest" });
    }
  };
  onRedraw(mark);

  document.addEventListener("click", ({ target }) => {
    const opener = target.closest(".t-opener"), node = target.closest(".t-node, .t-close");
    if (opener) {
      if (!opened.delete(opener.value)) opened.add(opener.value);
      mark();
    } else if (node) {
      wanted = node.ariaPressed === "true" ? "0" : node.value;
      if (node.matches(".t-close")) find('.t-node[aria-pressed="true"]')?.focus();
      all(".st-key-trace_node input")[wanted]?.click();
    }
  });

  for (const pointing of ["pointerover", "focusin"]) {
    document.addEventListener(pointing, ({ target }) => {
      const box = target.closest?.("[data-box]")?.dataset.box;
      for (const each of all(".t-edge.quiet")) each.toggleAttribute("data-pointed", each.dataset.from === box);
    });
  }
}
