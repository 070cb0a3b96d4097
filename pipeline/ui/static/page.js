// What Streamlit has no means for. It only passes on clicks and drops, and scrolls.
if (!window.glassragListens) {
  window.glassragListens = true;
  const find = (selector) => document.querySelector(selector);

  const turns = () => [...document.querySelectorAll('[class*="st-key-turn_"]')];
  const keyOf = (turn) => turn?.className.match(/st-key-turn_\d+/)[0];
  let beingRead;

  document.addEventListener("click", ({ target }) => {
    if (target.closest(".st-key-earlier button")) {
      beingRead = keyOf(turns()[0]);
      setTimeout(() => (beingRead = undefined), 10_000); // in case a new question comes between
    }
    const marker = target.closest("[data-opens]");
    if (marker) find(`.st-key-${marker.dataset.opens} button`)?.click();
    // On a phone the trace is below the conversation.
    if (target.closest('[class*="st-key-open_trace_"]')) {
      find(".st-key-trace_pane").scrollIntoView({ behavior: "smooth", block: "nearest" });
    }
  });

  // Files dropped anywhere go to the uploader.
  const DROP_ZONE = '[data-testid="stFileUploaderDropzone"]';
  document.addEventListener("drop", ({ target, dataTransfer }) => {
    if (dataTransfer.files.length && !target.closest(DROP_ZONE)) {
      find(DROP_ZONE)?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }
  });

  // Streamlit follows new text only from the bottom, but a new question should be seen from wherever one was reading.
  let newest;
  new MutationObserver(() => {
    const all = turns(), turn = all.at(-1), key = keyOf(turn);
    // Earlier questions are put in above, and the one that was being read stays in view.
    if (beingRead) {
      if (key !== newest || keyOf(all[0]) === beingRead) return;
      const anchor = all.find((each) => keyOf(each) === beingRead);
      setTimeout(() => anchor?.scrollIntoView({ block: "center" }), 200);
      beingRead = undefined;
    }
    if (key && key !== newest) turn.closest('[class*="st-key-messages_"]').scrollTo(0, 1e9);
    newest = key;
  }).observe(document.body, { childList: true, subtree: true });
}
