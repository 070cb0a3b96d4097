// Sets the document's language, and rewords the texts that Streamlit's widgets bring along. browser.py has the words.
{
  const OWN_TEXTS = `${DROP_ZONE}, [data-testid="InputInstructions"], [data-testid="stMainMenuPopover"],
    [data-testid="stSkipToContent"], [data-testid="stTopNavSection"], [role="listbox"][data-empty]`;
  const originals = new WeakMap();
  let source, words;

  const reword = (node) => {
    const last = originals.get(node);
    const original = last?.shown === node.nodeValue ? last.original : node.nodeValue;
    if (!words.has(original)) return;
    originals.set(node, { original, shown: words.get(original) });
    if (node.nodeValue !== words.get(original)) node.nodeValue = words.get(original);
  };

  onRedraw(() => {
    const given = find("#page-words");
    if (!given) return;
    if (source !== given.dataset.words) {
      source = given.dataset.words;
      words = new Map(Object.entries(JSON.parse(source)));
      document.documentElement.lang = given.lang;
    }
    for (const element of document.querySelectorAll(OWN_TEXTS)) {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) reword(texts.currentNode);
    }
    for (const each of document.querySelectorAll("button[aria-label]")) reword(each.getAttributeNode("aria-label"));
    for (const each of document.querySelectorAll("input[placeholder]")) reword(each.getAttributeNode("placeholder"));
  }, ["class", "placeholder"]);
}
