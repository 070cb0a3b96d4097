// The conversation's scrolling, focus and download.
{
  const messages = () => find('[class*="st-key-messages_"]');
  const turns = () => [...document.querySelectorAll('[class*="st-key-turn_"]')];
  const questionBox = () => find('[data-testid="stChatInputTextArea"]');

  // A redraw arrives in any number of pieces, so the place is held through all of them, until the reader moves.
  // It is the end, the newest reply, or a turn's key and its distance from the top.
  const END = {}, NEWEST = {};
  let held = NEWEST, heldAt = 0, newest;

  const hold = () => {
    const box = messages(), turn = held?.key && find(`.${held.key}`);
    if (!box || !turns().length) return;
    const last = turns().at(-1), top = (element) => element.getBoundingClientRect().top;
    let by = turn ? top(turn) - held.top : 0;
    if (held === END || held === NEWEST) by = box.scrollHeight - box.clientHeight - box.scrollTop;
    if (held === NEWEST && find(".answer", last)) by = Math.min(by, top(last) - top(box)); // read from its start
    if (Math.abs(by) >= 1) box.scrollTop += by; // in one move, and only if needed: any scroll closes an open list
    heldAt = box.scrollTop;
  };
  const holdTurn = (turn) => {
    const box = messages().getBoundingClientRect(), { top, bottom } = turn.getBoundingClientRect();
    held = { key: keyOf(turn), top: bottom > box.top && box.bottom > top ? top : box.top };
  };
  const sizes = new ResizeObserver(hold);

  onRedraw(() => {
    const key = keyOf(find('[class*="st-key-newest_"]'));
    if (key && key !== newest) {
      const linked = !newest && new URLSearchParams(location.search).get("turn")?.match(/^\d+$/);
      held = linked ? { key: `st-key-turn_${linked}`, top: messages().getBoundingClientRect().top } : NEWEST;
      newest = key;
      // The button that asked has gone. On a touch screen, focus would cover the answer with the keyboard.
      if (document.activeElement === document.body && matchMedia("(hover: hover)").matches) questionBox()?.focus();
    }
    for (const each of [messages(), ...turns()]) if (each) sizes.observe(each);
    hold();
  });

  document.addEventListener("scroll", ({ target: box }) => {
    if (box !== messages() || held?.key || (held && Math.abs(heldAt - box.scrollTop) <= 1)) return;
    const isAtEnd = box.scrollTop + box.clientHeight > box.scrollHeight - 4;
    if (!isAtEnd) held = undefined;
    else if (held !== NEWEST || box.scrollTop > heldAt) held = END; // or else it has only shrunk
    heldAt = box.scrollTop;
  }, true);

  for (const move of ["wheel", "touchmove", "pointerdown", "keydown", "focusin"]) {
    document.addEventListener(move, ({ target }) => {
      if (held?.key && (target === document.body || messages()?.contains(target))) held = undefined;
    }, { capture: true, passive: true });
  }

  document.addEventListener("click", ({ target }) => {
    if (target.closest(".st-key-earlier button")) holdTurn(turns()[0]);
    if (target.closest(".st-key-later button")) holdTurn(turns().at(-1));
    if (target.closest(".skip-to-question")) questionBox().focus();
    const marker = target.closest("[data-opens]");
    if (marker) find(`.st-key-${marker.dataset.opens} button`)?.click();
    // On a phone the trace is below the conversation.
    if (target.closest('[class*="st-key-open_trace_"]')) {
      find(".st-key-side").scrollIntoView({ block: "nearest" }); // at once: `hold` would cut a smooth one short
    }
  });

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea") || !questionBox()) return;
    event.preventDefault();
    questionBox().focus();
  });

  // A closest passage may follow more of the text around it than its box holds.
  const placed = new WeakSet();
  onRedraw(() => {
    for (const own of document.querySelectorAll(".closest .own")) {
      if (placed.has(own) || !own.checkVisibility()) continue;
      placed.add(own);
      own.parentElement.scrollTop = own.offsetTop - 2 * parseFloat(getComputedStyle(own).lineHeight);
    }
  });

  // A download's own button cannot refuse a click, so it is hidden, and drawn only once the chat is known to exist.
  const delivered = new Set();
  onRedraw(() => {
    const delivery = find('[class*="st-key-deliver_"]'), button = delivery && find("button", delivery);
    if (button && !delivered.has(keyOf(delivery))) {
      delivered.add(keyOf(delivery));
      button.click();
    }
  });
}
