// Each of a change's two sources is scrolled to its clause, once that has its height.
{
  const scrolled = new WeakSet();
  const scroll = () => {
    for (const box of document.querySelectorAll('[class*="st-key-version_"]')) {
      const target = find(".reading-target", box), depth = target?.dataset.depth;
      const shown = depth ? find("img", box) : target && (find("mark", target) ?? target);
      if (!shown || shown.complete === false || scrolled.has(shown)) continue;
      scrolled.add(shown);
      box.tabIndex = 0; // so that the arrow keys scroll it
      const { top, height } = shown.getBoundingClientRect();
      box.scrollTop += top + height * (depth ?? 0) - box.getBoundingClientRect().top - box.clientHeight / 3;
    }
  };
  onRedraw(scroll);
  document.addEventListener("load", scroll, true);
}
