// The words of a text on the page. The DOM counts UTF-16 units, and the server code points.

export const toPoints = (text, units) => [...text.slice(0, units)].length;
export const toUnits = (text, points) => [...text].slice(0, points).join("").length;

/** Each word, emoji and punctuation mark as [start, end]. */
export function wordsOf(element) {
  const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(element.textContent)];
  const visible = parts.filter(({ segment }) => /[^\s\p{Cf}]/u.test(segment));
  return visible.map(({ index, segment }) => [index, index + segment.length]);
}

export function rangeOf(element, [start, end]) {
  const range = new Range();
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let passed = 0;
  while (nodes.nextNode()) {
    const node = nodes.currentNode;
    if (start >= passed && start < passed + node.length) range.setStart(node, start - passed);
    if (end > passed && end <= passed + node.length) range.setEnd(node, end - passed);
    passed += node.length;
  }
  return range;
}

/** The number of the word under a pointer, or -1. */
export function wordAt(element, { clientX: x, clientY: y }) {
  const isUnder = (box) => x >= box.left && x <= box.right && y >= box.top - 3 && y <= box.bottom + 3;
  return wordsOf(element).findIndex((word) => [...rangeOf(element, word).getClientRects()].some(isUnder));
}

/** The numbers of the words that the selection touches. */
export function selectedWords(element) {
  if (getSelection().isCollapsed) return [];
  const selected = getSelection().getRangeAt(0);
  return wordsOf(element).flatMap((word, number) => {
    const range = rangeOf(element, word);
    const startsBefore = selected.compareBoundaryPoints(Range.END_TO_START, range) < 0;
    const endsAfter = selected.compareBoundaryPoints(Range.START_TO_END, range) > 0;
    return startsBefore && endsAfter ? [number] : [];
  });
}
