// The visible text within an element whose contrast is under 4.5 to 1. Disabled controls are exempt.
(root) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colour, alpha = 1) => {
    Object.assign(canvas, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
  };
  const luminance = () => {
    const linear = (each) => (each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((each) => linear(each / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), faint = new Set();
  while (texts.nextNode()) {
    const element = texts.currentNode.parentElement, words = texts.currentNode.data.trim();
    const isShown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (!words || !isShown || element.closest(":disabled, [data-disabled], label:has(:disabled)")) continue;
    const styles = [];
    for (let each = element; each; each = each.parentElement) {
      // A slider's value is a child of its thumb, but is not drawn on it.
      if (!(each.offsetWidth < element.offsetWidth)) styles.unshift(getComputedStyle(each));
    }
    ["white", ...styles.map((style) => style.backgroundColor)].forEach((colour) => paint(colour));
    const behind = luminance(), own = styles.at(-1);
    paint(element instanceof SVGElement ? own.fill : own.color, styles.reduce((all, each) => all * each.opacity, 1));
    const ratio = Math.max(behind / luminance(), luminance() / behind);
    if (ratio < 4.5) faint.add(`${words.slice(0, 30)}: ${ratio.toFixed(1)}`);
  }
  return [...faint];
}
