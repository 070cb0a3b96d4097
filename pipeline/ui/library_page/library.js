// The arrow keys go to the same control in the row above or below, and Home to "Select all".
document.addEventListener("keydown", (event) => {
  const ROW = '[class*="st-key-document_row_"]';
  const row = event.target.closest?.(ROW);
  if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = [...document.querySelectorAll(ROW)];
  const controls = (each) => [...each.querySelectorAll("input, button")];
  const beside = (step) => rows[rows.indexOf(row) + step];
  const same = (other) => other && controls(other)[controls(row).indexOf(event.target)];
  const top = document.querySelector('[class*="st-key-tick_all"] input');
  const next = { ArrowDown: same(beside(1)), ArrowUp: same(beside(-1)) ?? top, Home: top }[event.key];
  if (next) {
    event.preventDefault();
    next.focus();
  }
});
