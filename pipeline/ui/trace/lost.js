// A button that follows the selection, and sends the selected words.
export default ({ data, setTriggerValue }) => {
  document.querySelector(".t-lost-button")?.remove();
  const button = Object.assign(document.createElement("button"), { className: "t-lost-button", hidden: true });
  Object.assign(button, { textContent: data.label, value: "open" });
  document.body.append(button);
  const ending = new AbortController(), options = { capture: true, signal: ending.signal };

  const follow = () => {
    if (!button.isConnected) return ending.abort();
    const selection = getSelection(), node = selection.anchorNode;
    const start = node instanceof Element ? node : node?.parentElement;
    const isSource = start?.closest(data.within) && start.closest(".t-judged, .t-text, .reading-text, .plain-text");
    button.hidden = !isSource || !selection.toString().trim();
    if (button.hidden) return;
    const { left, bottom } = selection.getRangeAt(0).getBoundingClientRect();
    button.style.left = `${Math.max(8, Math.min(left, innerWidth - button.offsetWidth - 8))}px`;
    button.style.top = `${Math.max(8, Math.min(bottom + 8, innerHeight - button.offsetHeight - 8))}px`;
    button.classList.toggle("t-pane", document.documentElement.dataset.tracePane === "closed"); // which opens it
  };
  for (const type of ["selectionchange", "scroll"]) document.addEventListener(type, follow, options);
  // It must not come under the pointer while that is still selecting.
  document.addEventListener("mousedown", ({ target }) => (button.inert = target !== button), options);
  for (const type of ["mouseup", "dragend"]) document.addEventListener(type, () => (button.inert = false), options);
  follow();

  button.onmousedown = (event) => event.preventDefault(); // or the selection would be gone before the click
  button.onclick = () => {
    setTriggerValue("words", getSelection().toString());
    getSelection().removeAllRanges();
  };
  return () => (ending.abort(), button.remove());
};
