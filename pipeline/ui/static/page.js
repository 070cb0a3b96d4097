// What Streamlit has no means for, on every page. The other scripts use the three helpers.
const find = (selector, within = document) => within.querySelector(selector);
const keyOf = (element) => element?.className.match(/st-key-\S+/)?.[0];
const onRedraw = (act, attributeFilter = ["class"]) => {
  new MutationObserver(act).observe(document.body, { childList: true, subtree: true, attributeFilter });
  act();
};

// Dialogs and menus are outside the app's element, and the style sheets' `light-dark()` must know the theme there too.
let themed;
onRedraw(() => {
  const app = find('[data-testid="stApp"]');
  if (app && app.className !== themed) document.documentElement.style.colorScheme = getComputedStyle(app).colorScheme;
  themed = app?.className;
});

// Files dropped anywhere go to the uploader. One that holds files is about to be replaced by an empty one, and would
// take further files with it, so those wait. It shows its files only once the server has replied, and an
// empty folder never.
const DROP_ZONE = '[data-testid="stFileUploaderDropzone"]';
const EMPTIED = '[class*="st-key-dropped_"]', REPLY_MILLISECONDS = 15000;
const chips = () => [...document.querySelectorAll(`${EMPTIED} [data-testid="stFileChip"]`)];
let lastDrop;
const isUnanswered = () => lastDrop?.zone.isConnected && !lastDrop.isGivenUp && chips().length <= lastDrop.chips;
const isSpent = () => isUnanswered() || chips().some((each) => !each.hasAttribute("aria-invalid"));
const waitingFiles = [];
const handOver = () => {
  if (!waitingFiles.length || isSpent() || !find(DROP_ZONE)) return;
  const dataTransfer = new DataTransfer();
  for (const file of waitingFiles.splice(0)) dataTransfer.items.add(file);
  find(DROP_ZONE).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
};
document.addEventListener("drop", ({ target, dataTransfer }) => {
  if (target.closest(DROP_ZONE)) return;
  waitingFiles.push(...dataTransfer.files);
  handOver();
});
for (const type of ["drop", "change"]) {
  document.addEventListener(type, (event) => {
    const zone = event.target.closest?.(`${EMPTIED} ${DROP_ZONE}`), { files } = event.dataTransfer ?? event.target;
    if (!zone || !files.length) return;
    if (isSpent()) {
      event.preventDefault();
      event.stopPropagation();
      waitingFiles.push(...files);
    } else {
      const drop = (lastDrop = { zone, chips: chips().length });
      setTimeout(() => ((drop.isGivenUp = true), handOver()), REPLY_MILLISECONDS);
    }
  }, true);
}
onRedraw(handOver, ["aria-invalid"]);

// A double click is one click, or its second half would land on whatever has taken the button's place.
const STEPPERS = '[class*="st-key-step_"], [class*="_expand_"], .st-key-earlier, .st-key-later';
document.addEventListener("click", (event) => {
  const button = event.target.closest('[data-testid="stButton"], [data-testid="stFormSubmitButton"]');
  if (event.detail > 1 && button && !button.closest(STEPPERS)) event.stopPropagation();
}, true);

// The server learns of a narrow window from a hidden tick box.
const narrow = matchMedia("(max-width: 768px)");
const tellWidth = () => {
  const box = find(".st-key-narrow input");
  if (box && box.checked !== narrow.matches) box.click();
};
narrow.addEventListener("change", tellWidth);
onRedraw(tellWidth);
