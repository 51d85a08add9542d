import type { Page } from 'playwright-core';

/** Text that is cut off, leaves its figure, or runs into other text or under a figure's button. */
export async function illegibleIn(page: Page, scope = 'body'): Promise<string[]> {
  // A report draws its tables last.
  await page.locator('.numbers, .replay').first().waitFor();
  // Inner functions stay anonymous, since a transpiler's helper for their names is not in the page.
  return page.locator(scope).evaluate((root) => {
    const problems: string[] = [];
    for (const element of root.querySelectorAll<HTMLElement>(':not(svg, svg *, select, input)')) {
      const { overflowX, display } = getComputedStyle(element);
      const hasText = [...element.childNodes].some(
        (node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim(),
      );
      const isCut =
        hasText && display !== 'inline' && overflowX !== 'auto' && element.scrollWidth > element.clientWidth + 1;
      if (isCut && element.checkVisibility()) problems.push(`cut: ${element.textContent}`);
    }
    for (const figure of root.querySelectorAll('figure[data-figure]')) {
      const frame = (figure.querySelector('svg') as Element).getBoundingClientRect();
      const boxes = [...figure.querySelectorAll('text, .save summary')].map((one) => ({
        text: one.textContent || 'the button',
        box: one.getBoundingClientRect(),
      }));
      for (const [index, { text, box }] of boxes.entries()) {
        const isOutside =
          box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom;
        if (isOutside) problems.push(`outside: ${text}`);
        for (const other of boxes.slice(index + 1)) {
          const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
          const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
          if (across > 1 && down > 2) problems.push(`overlap: ${text} / ${other.text}`);
        }
      }
    }
    if (document.documentElement.scrollWidth > innerWidth) problems.push('the page scrolls sideways');
    return problems;
  });
}
