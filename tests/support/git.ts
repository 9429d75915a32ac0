import { execFileSync } from 'node:child_process'

/** Makes the folder a git repository that is its own remote, with its files committed on both `main` and `origin/main`. */
export function commitAll(dir: string) {
  const env = { PATH: process.env.PATH, HOME: dir }
  const git = (line: string) => execFileSync('git', line.split(' '), { cwd: dir, env, stdio: 'pipe' })
  git('init --initial-branch main')
  git('add --all')
  git('-c user.name=Test -c user.email=test@example.com commit --allow-empty --message Start')
  execFileSync('git', ['remote', 'add', 'origin', dir], { cwd: dir, env })
  git('update-ref refs/remotes/origin/main HEAD')
}
