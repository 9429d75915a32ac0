/** Says whether a browser was started. Where there is none, the caller shows the URL instead. */
export async function openInBrowser(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const hasDesktop = process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME)
  if (!env.BROWSER && (!hasDesktop || env.SSH_CONNECTION)) return false
  try {
    const { default: open } = await import('open')
    await open(url, env.BROWSER ? { app: { name: env.BROWSER } } : {})
    return true
  } catch {
    return false
  }
}
