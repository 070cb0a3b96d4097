"""Measures the contrast of every text on a page against what lies behind it, as WCAG 2 defines it."""

from playwright.sync_api import expect

LEAST = 4.5

_FAINT_TEXTS = """(least) => {
  // Ended by hand, since waiting for them can last for ever. Ending one may start another, in a child.
  const transitions = () => document.getAnimations().filter((each) => each instanceof CSSTransition);
  for (let due; (due = transitions().filter((each) => each.playState !== "finished")).length; ) {
    due.forEach((each) => each.finish());
  }
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colour, opacity = 1) => {
    [canvas.fillStyle, canvas.globalAlpha] = [colour, opacity];
    canvas.fillRect(0, 0, 1, 1);
  };
  const luminance = () => {
    const linear = (value) => (value > 0.04045 ? ((value + 0.055) / 1.055) ** 2.4 : value / 12.92);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const contrast = (element, colour) => {
    const layers = [];
    for (let each = element; each; each = each.parentElement) {
      // A slider's value belongs to its thumb, but stands above it.
      if (!each.matches('[data-testid="stSlider"] *')) layers.unshift(getComputedStyle(each));
    }
    let opacity = 1;
    paint("white");
    for (const layer of layers) paint(layer.backgroundColor, (opacity *= layer.opacity));
    const behind = luminance();
    paint(colour, opacity);
    return (Math.max(behind, luminance()) + 0.05) / (Math.min(behind, luminance()) + 0.05);
  };

  const texts = [], nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const element = nodes.currentNode.parentElement, style = getComputedStyle(element);
    texts.push([element, nodes.currentNode.data.trim(), element instanceof SVGElement ? style.fill : style.color]);
  }
  for (const field of document.querySelectorAll("[placeholder]")) {
    if (!field.value) texts.push([field, field.placeholder, getComputedStyle(field, "::placeholder").color]);
  }
  const exempt = ':disabled, [disabled], [aria-disabled="true"], [data-disabled], [inert], [translate="no"], title';
  return texts
    .filter(([element, text]) => text && element.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
    .filter(([element]) => !element.closest(exempt))
    .map(([element, text, colour]) => [contrast(element, colour), text, element.closest("[data-testid]")])
    .filter(([ratio]) => least > ratio)
    .map(([ratio, text, widget]) => `${ratio.toFixed(2)} ${text.slice(0, 40)} (${widget?.dataset.testid})`);
}"""


def faint_texts(page):
    """In both themes. Disabled controls and icons are exempt. The page must follow the system's theme."""
    app, found = page.get_by_test_id("stApp"), []
    expect(app).to_have_attribute("data-test-script-state", "notRunning")
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        expect(app).to_have_css("color-scheme", theme)
        found += [f"{theme} {each}" for each in page.evaluate(_FAINT_TEXTS, LEAST)]
    return sorted(set(found))
