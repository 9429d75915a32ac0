import { execFileSync } from 'node:child_process'

/** Makes the folder a repository whose `main`, here and as fetched from origin, holds its files. */
export function commitAll(dir: string) {
  const env = { PATH: process.env.PATH, HOME: dir }
  const git = (line: string) => execFileSync('git', line.split(' '), { cwd: dir, env, stdio: 'pipe' })
  git('init --initial-branch main')
  git('add --all')
  git('-c user.name=Test -c user.email=test@example.com commit --allow-empty --message Start')
  git('update-ref refs/remotes/origin/main HEAD')
}
