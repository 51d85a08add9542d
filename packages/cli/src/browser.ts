/** Over SSH, in CI or with the output piped, nobody would see it. */
function hasScreen(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, BROWSER } = process.env;
  const hasDesktop = process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME || BROWSER);
  return hasDesktop && process.stderr.isTTY;
}

/** Opens the page in the user's browser, if there is one. The caller says where the page is either way. */
export async function openInBrowser(url: string): Promise<void> {
  if (!hasScreen()) return;
  const { default: open } = await import('open');
  await open(url).then(
    (opener) => opener.on('error', () => {}),
    () => {},
  );
}
