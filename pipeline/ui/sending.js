// Copies the text that a Copy button holds. The newer clipboard API is missing on a page served by plain HTTP.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button.copy");
  if (!button) return;
  const put = (event) => {
    event.clipboardData.setData("text/plain", decodeURIComponent(button.dataset.text));
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  if (!isCopied) return;
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});
