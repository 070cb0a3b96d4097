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

// Files dropped anywhere go to the uploader.
const DROP_ZONE = '[data-testid="stFileUploaderDropzone"]';
document.addEventListener("drop", ({ target, dataTransfer }) => {
  if (dataTransfer.files.length && !target.closest(DROP_ZONE)) {
    find(DROP_ZONE)?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }
});

// The server learns of a narrow window from a hidden tick box.
const narrow = matchMedia("(max-width: 768px)");
const tellWidth = () => {
  const box = find(".st-key-narrow input");
  if (box && box.checked !== narrow.matches) box.click();
};
narrow.addEventListener("change", tellWidth);
onRedraw(tellWidth);
