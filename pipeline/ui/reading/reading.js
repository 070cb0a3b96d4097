// Keeps a document's highlighted words in view while its pages arrive, until the reader scrolls.
{
  const body = () => find(".st-key-reading_body");
  let shown, holding;

  const hold = () => {
    const box = body(), target = box && find(".reading-target", box);
    if (!holding || !target) return;
    const mark = find("mark", target), depth = target.dataset.depth;
    const page = depth && target.closest('[class*="st-key-reading_page_"]');
    const { top, height } = (page || mark || target).getBoundingClientRect();
    const above = page || mark ? box.clientHeight / 3 : 45;
    box.scrollTop += top + (page ? height * depth : 0) - box.getBoundingClientRect().top - above;
    if (mark) box.scrollLeft += Math.max(0, mark.getBoundingClientRect().right + 12 - box.getBoundingClientRect().right);
  };

  onRedraw(() => {
    const view = find("[data-reading]")?.dataset.reading;
    if (view !== shown) [shown, holding] = [view, true];
    if (body()) body().tabIndex = 0; // so that the arrow keys scroll it
    hold();
  }, ["class", "data-reading"]);
  document.addEventListener("load", hold, true); // a picture has its height now

  for (const move of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    document.addEventListener(move, ({ target }) => {
      if (body()?.contains(target)) holding = false;
    }, { capture: true, passive: true });
  }
}

// Beside the answer it is a dialog that blocks nothing: it takes the focus, and gives it back when Escape closes it.
{
  let opener, focused;
  document.addEventListener("click", ({ target }) => {
    const button = target.closest(':is([class*="st-key-source_"], [class*="st-key-read_"]) button');
    if (button) [opener, focused] = [button, undefined];
  }, true);

  onRedraw(() => {
    const pane = find(".st-key-reader"), name = pane && find(".citation-name", pane);
    if (name) {
      pane.role = "dialog";
      pane.ariaLabel = name.textContent;
      pane.tabIndex = -1;
      const stop = find(".st-key-reading_body", pane) ?? pane;
      if (stop !== focused && [undefined, pane].includes(focused)) (focused = stop).focus({ preventScroll: true });
    } else if (!pane && focused) {
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
      focused = undefined;
    }
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") find(".st-key-close_reader button")?.click();
  });
}
